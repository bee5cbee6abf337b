#!/usr/bin/env bash
# `governor.sh performance` holds the CPU's clock at its highest, and `governor.sh restore` puts the
# earlier governor back. The unit runs both, as root. Tests give another root folder after the verb.
set -euo pipefail
shopt -s nullglob

CPUFREQ=${2:-}/sys/devices/system/cpu/cpufreq
# Not in the service's own folder, since root writes to the files that this one names.
SAVED=${2:-}/run/theremin-governor

# The kernel forgets a governor's tunables once no CPU uses it, so they are listed too, after it.
list_settings() {
  local file
  for file in "$CPUFREQ"/policy*/scaling_governor "$CPUFREQ"/{ondemand,conservative,schedutil}/*; do
    echo "$file $(<"$file")"
  done
}

case $1 in
  performance)
    [[ -e $SAVED ]] || list_settings >"$SAVED"
    for file in "$CPUFREQ"/policy*/scaling_governor; do
      echo performance >"$file"
    done
    ;;
  restore)
    [[ -e $SAVED ]] || exit 0
    while read -r file value; do
      # A governor that the owner has chosen meanwhile stays, and then has no such tunables.
      if [[ $file != */scaling_governor || $(<"$file") == performance ]]; then
        echo "$value" 2>/dev/null >"$file" || true
      fi
    done <"$SAVED"
    rm "$SAVED"
    ;;
esac
