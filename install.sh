#!/usr/bin/env bash
# Makes this machine a theremin that plays from boot. docs/install.md says what goes where.
#
# A release is built beside the working one, and then plays on trial under a unit in /run. Nothing
# that a boot reads changes until it has come up, so a failure or a power cut leaves the old one.
set -euo pipefail
umask 022

SOURCE=$(dirname "$(realpath "$0")")
HOME_FOLDER=/opt/theremin
CURRENT=$HOME_FOLDER/current
COMMAND=/usr/local/bin/theremin
CONFIG=/etc/theremin/config.toml
STATE=/var/lib/theremin
UNIT=/etc/systemd/system/theremin.service
TRIAL_UNIT=/run/systemd/system.control/theremin.service # this folder outranks /etc
SHUTDOWN=/etc/systemd/system/theremin-shutdown # a .path and a .service
PAGE=/etc/systemd/system/theremin-remote       # likewise
CORAL_RULES=/etc/udev/rules.d/60-theremin-coral.rules
NEEDED_MB=1000
PATIENCE_S=180 # for a release to open its devices; a Zero 2 W reads its SD card slowly
STEADY_S=5

usage() {
  cat <<END
Usage: sudo ./install.sh [--coral] [--dac NAME] [--remote]
       sudo ./install.sh --uninstall

Installs the theremin as a service, or upgrades it. Settings and calibration are kept.
  --coral      Also let it use a USB Coral, and say what is left to do for one.
  --dac NAME   Also set up an I2S sound board, from the list in docs/box.md. none removes it.
  --remote     Also turn on the page for a phone, and print the QR code that pairs one.
  --uninstall  Remove the service, the command and the sound board's setup.
END
}

refuse() {
  printf '%s\n' "$@" >&2
  exit 1
}

check_platform() {
  local architecture release
  # uname would not do: 32-bit Raspberry Pi OS runs on a 64-bit kernel.
  architecture=$(dpkg --print-architecture 2>/dev/null) || architecture="not Debian"
  [[ $architecture == @(arm64|amd64) ]] ||
    refuse "This system is $architecture. Write the 64-bit Raspberry Pi OS Lite to the card."
  # shellcheck disable=SC1091 # the machine's own file
  release=$(. /etc/os-release && echo "${VERSION_CODENAME:-unknown}")
  [[ $release == @(bookworm|trixie) ]] ||
    refuse "This system's release is $release. Use Raspberry Pi OS Bookworm or Trixie."
}

check_control() {
  ((EUID == 0)) || refuse "This needs root. Run it with sudo."
  [[ -d /run/systemd/system ]] ||
    refuse "systemd is not running. Run this on the booted system, not in a container or chroot."
  exec {lock}>/run/theremin-install.lock
  flock --nonblock "$lock" || refuse "Another install.sh is running. Wait for it to end."
}

load_source() {
  [[ -e $SOURCE/systemd/dac.sh ]] ||
    refuse "install.sh needs the rest of the source beside it. Run it in a clone of the project."
  # shellcheck source=systemd/dac.sh
  . "$SOURCE/systemd/dac.sh"
}

check_space() {
  local free_mb
  [[ -w /opt && -w /etc ]] || refuse "The system is read-only. Make it writable, and try again."
  free_mb=$(df --block-size=1M --output=avail /opt | tail -n 1)
  ((free_mb >= NEEDED_MB)) ||
    refuse "/opt has $((free_mb)) MB free, and this needs $NEEDED_MB MB. Free some, and try again."
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Only what is missing, since a newer library under the working release could not be rolled back.
install_packages() {
  local package missing=() wanted=()
  for package in alsa-utils gcc libc6-dev libasound2-dev passwd "$@" \
    python3-{dev,numpy,pip,setuptools,wheel,picamera2,lgpio}; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing packages from apt."
  apt-get --quiet --quiet update || echo "Going on with the package lists that apt has."
  for package in "${missing[@]}"; do
    # Only Raspberry Pi OS has these two.
    if [[ $package == python3-@(picamera2|lgpio) && ! -e /etc/rpi-issue ]] &&
      ! apt-cache show "$package" &>/dev/null; then
      echo "apt has no $package here. Pi cameras need picamera2, and buttons need lgpio."
    else
      wanted+=("$package")
    fi
  done
  DEBIAN_FRONTEND=noninteractive apt-get --quiet --quiet --option DPkg::Lock::Timeout=120 \
    install --yes --no-install-recommends "${wanted[@]}" ||
    refuse "apt failed, as it says above. Check the network, and try again."
}

make_account() {
  local group
  getent group theremin >/dev/null || groupadd --system theremin
  getent passwd theremin >/dev/null ||
    useradd --system --gid theremin --home-dir "$STATE" --shell /usr/sbin/nologin theremin
  # Not in the unit, which would fail to start where one of them does not exist.
  for group in audio video gpio plugdev; do
    if getent group "$group" >/dev/null; then
      usermod --append --groups "$group" theremin
    fi
  done
  [[ ${SUDO_USER:-root} == root ]] || usermod --append --groups theremin "$SUDO_USER"
  install --directory --owner root --group theremin --mode 2775 "${CONFIG%/*}"
}

as_service_user() {
  (cd / && runuser --user theremin -- "$@")
}

passes_self_test() {
  as_service_user "$1/bin/python" -I - <"$1/self_test.py"
}

build() {
  # /tmp may be in memory, of which a Zero 2 W has too little.
  local scratch=$release/scratch
  local pip=(env TMPDIR="$scratch" "$release/bin/python" -I -m pip install --quiet --no-deps
    --ignore-installed --no-build-isolation --no-cache-dir --disable-pip-version-check
    --use-pep517 --root-user-action ignore)
  /usr/bin/python3 -m venv --system-site-packages --without-pip "$release"
  mkdir -p "$scratch/models"
  cp "$SOURCE"/systemd/{requirements.txt,self_test.py} "$release"
  install --mode 755 "$SOURCE/systemd/governor.sh" "$release"
  if cmp --silent {"$CURRENT","$release"}/requirements.txt && passes_self_test "$CURRENT" 2>/dev/null; then
    echo "Keeping the libraries, which have not changed."
    cp --archive --link "$CURRENT/lib/." "$release/lib"
    rm -r "$release"/lib/python3*/site-packages/{appliance,theremin_*}
  else
    echo "Installing the libraries. This takes a few minutes."
    "${pip[@]}" --only-binary :all: --no-binary pyalsaaudio --requirement "$release/requirements.txt" ||
      refuse "pip failed, as it says above. Check the network and the date, and try again."
  fi
  echo "Installing the theremin."
  # From a copy, because a build leaves root's files in the folder that it is given.
  cp --recursive --no-preserve=mode "$SOURCE"/{pyproject.toml,README.md,LICENSE,appliance} "$scratch"
  cp --recursive --no-preserve=mode "$SOURCE/models/quantized" "$scratch/models"
  "${pip[@]}" "$scratch" || refuse "The build failed, as pip says above. Fetch the source afresh."
  rm -r "$scratch"
  passes_self_test "$release" ||
    refuse "The new release fails its self-test, as Python says above." \
      "If pip was ever run with sudo here, remove what it put in /usr/local/lib."
}

# Writes standard input to a file, whole or not at all.
put() {
  install --mode "$2" /dev/stdin "$1.new"
  sync "$1.new"
  mv --no-target-directory "$1.new" "$1"
}

check_settings() {
  local sample
  # A file that has gone since the last install comes back as it last played.
  if [[ ! -e $CONFIG ]] && ! "$release/bin/theremin" config restore --config "$CONFIG" 2>/dev/null; then
    sample=$("$release/bin/theremin" config sample)
    put "$CONFIG" 664 <<<"$sample"
  fi
  as_service_user "$release/bin/theremin" config check --config "$CONFIG" >/dev/null ||
    refuse "Put that right in $CONFIG, and try again."
}

# Which of the camera and the sound card are open, one on each line. Fails if there is no answer.
open_devices() {
  { "$1/bin/theremin" status --json || true; } 2>/dev/null | /usr/bin/python3 -I -c '
import json, sys
status = json.load(sys.stdin)
print(*(device for device in ("camera", "sound") if status[device]), sep="\n")' 2>/dev/null
}

main_pid() {
  systemctl show --property MainPID --value theremin
}

# It must answer, open every device that the old release had open, and not be restarted meanwhile.
comes_up() {
  local had=$1 has pid deadline_s=$((SECONDS + PATIENCE_S))
  systemctl restart theremin 2>/dev/null || return 1
  pid=$(main_pid)
  while sleep "$STEADY_S" && ((SECONDS < deadline_s)); do
    has=$(open_devices "$release") || has=silent
    [[ $(main_pid) == "$pid" ]] || return 1
    [[ $has != silent && -z $(comm -23 <(grep . <<<"$had") <(echo "$has")) ]] && return 0
  done
  return 1
}

try_out() {
  local had since
  echo "Trying it out."
  had=$(open_devices "$CURRENT") || true
  since=$(date +@%s)
  # The unit's presence is what makes the service use the box's folders.
  [[ -e $UNIT ]] || put "$UNIT" 644 <"$SOURCE/systemd/theremin.service"
  mkdir -p "${TRIAL_UNIT%/*}"
  sed "s|$CURRENT|$release|" "$SOURCE/systemd/theremin.service" >"$TRIAL_UNIT"
  systemctl daemon-reload
  comes_up "$had" && return
  journalctl --unit theremin --since "$since" --lines 15 --output cat --no-pager >&2
  refuse "The new release did not come up. Its log is above."
}

switch_over() {
  local unit
  sync --file-system "$release"
  ln --symbolic --force --no-dereference "$release" "$CURRENT.new"
  mv --no-target-directory "$CURRENT.new" "$CURRENT"
  put "$UNIT" 644 <"$SOURCE/systemd/theremin.service"
  rm "$TRIAL_UNIT"
  mkdir -p "${COMMAND%/*}"
  ln --symbolic --force "$CURRENT/bin/theremin" "$COMMAND"
  for unit in {"$SHUTDOWN","$PAGE"}.{service,path}; do
    put "$unit" 644 <"$SOURCE/systemd/${unit##*/}"
  done
  systemctl --quiet enable theremin theremin-shutdown.path theremin-remote.{service,path}
  systemctl start theremin-{shutdown,remote}.path
  systemctl restart theremin-remote # it ends at once unless remote.enabled is true
  sync # the link is on the card before the old release leaves it
}

# Leaves only the current release, and that one playing. It also clears up after a killed run.
tidy() {
  local folder
  if [[ -e $TRIAL_UNIT ]]; then
    systemctl stop theremin
    rm "$TRIAL_UNIT"
    systemctl daemon-reload
    [[ ! -e $CURRENT ]] || systemctl start theremin || true # it may be why an upgrade was tried
  fi
  if [[ ! -e $CURRENT && -e $UNIT ]]; then
    rm -rf "$UNIT" /run/theremin
    systemctl daemon-reload
  fi
  for folder in "$HOME_FOLDER"/release-*; do
    [[ $folder -ef $CURRENT ]] || rm -rf "$folder"
  done
}

give_up() {
  trap '' HUP INT PIPE TERM
  tidy
  if [[ -e $CURRENT && ! -e $release ]]; then
    echo "The working install is unchanged." >&2
  fi
}

set_up_coral() {
  put "$CORAL_RULES" 644 <"$SOURCE/systemd/${CORAL_RULES##*/}"
  udevadm control --reload
  udevadm trigger --subsystem-match usb
}

say_coral_steps() {
  local model
  echo "The service may now open a USB Coral."
  ldconfig --print-cache | grep --fixed-strings libedgetpu.so.1 >/dev/null ||
    echo "Left to do: install libedgetpu1-std. Google's own build crashes with today's runtime," \
      "so take the .deb for this release from https://github.com/feranick/libedgetpu/releases."
  model=$("$COMMAND" config get vision.coral_model)
  (cd "${CONFIG%/*}" && [[ -f $model ]]) ||
    echo "Left to do: compile the model for it, as docs/box.md says, and copy that to" \
      "${CONFIG%/*}/hands_edgetpu.tflite."
  echo "\`theremin status\` tells whether the Coral is in use, and if not, why."
}

install_or_upgrade() {
  local coral_packages=("$@")
  check_platform
  check_control
  load_source
  [[ ! -v dac ]] || check_dac "$dac"
  tidy
  check_space
  grep --quiet --no-messages "Raspberry Pi" /proc/device-tree/model ||
    echo "This is not a Raspberry Pi. Going on, since it is a 64-bit Debian."
  install_packages "${coral_packages[@]}"
  make_account
  mkdir -p "$HOME_FOLDER"
  release=$(mktemp --directory "$HOME_FOLDER/release-$(date +%F)-XXXX")
  trap give_up EXIT
  chmod 755 "$release"
  build
  check_settings
  try_out
  switch_over
  trap - EXIT
  tidy
  echo "The theremin is running, and will start at every boot. Its settings are in $CONFIG."
  [[ ${SUDO_USER:-root} == root ]] ||
    echo "\`theremin status\` shows how it is. After a first install, log in again before that."
}

uninstall() {
  local unit
  check_control
  load_source
  check_dac none
  set_dac none
  if [[ -e $UNIT ]]; then
    systemctl --quiet disable --now theremin
  fi
  for unit in "$SHUTDOWN.path" "$PAGE".{path,service}; do
    [[ ! -e $unit ]] || systemctl --quiet disable --now "${unit##*/}"
  done
  rm -f {"$SHUTDOWN","$PAGE"}.{path,service}
  [[ $(readlink "$COMMAND") != "$CURRENT"/* ]] || rm "$COMMAND"
  rm -rf "$UNIT" "$TRIAL_UNIT" "$CORAL_RULES" "$HOME_FOLDER" /run/theremin
  systemctl daemon-reload
  echo "The theremin is removed."
  if [[ -e ${CONFIG%/*} ]]; then
    echo "Your settings and gestures stay in ${CONFIG%/*}, and the calibration and takes in $STATE."
    echo "To remove them too: sudo rm -r ${CONFIG%/*} $STATE; sudo userdel theremin; sudo groupdel theremin"
  fi
}

install_with_options() {
  local coral_packages=() remote=
  while (($#)); do
    case $1 in
      --coral) coral_packages=(libusb-1.0-0) ;;
      --remote) remote=yes ;;
      --dac=*) dac=${1#*=} ;;
      --dac)
        (($# > 1)) || refuse "--dac needs a board's name, such as pcm5102. docs/box.md lists them."
        dac=$2
        shift
        ;;
      *) refuse "install.sh takes --coral, --dac NAME and --remote, or --uninstall, or nothing. See --help." ;;
    esac
    shift
  done
  install_or_upgrade "${coral_packages[@]}"
  if ((${#coral_packages[@]})); then
    set_up_coral
    say_coral_steps
  fi
  [[ ! -v dac ]] || set_dac "$dac"
  [[ ! $remote ]] || "$COMMAND" remote on
}

case "$*" in
  --uninstall) uninstall ;;
  -h | --help) usage ;;
  *) install_with_options "$@" ;;
esac
