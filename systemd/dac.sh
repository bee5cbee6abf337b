# shellcheck shell=bash
# install.sh's part for I2S sound boards. It keeps their lines in a block at the top of config.txt,
# where no [filter] applies and a HAT's own overlay can still be turned off.

BOOT=/boot/firmware
CODEC_RULES=/etc/udev/rules.d/91-theremin-codec-zero.rules
BLOCK_BEGINS="# Begin: the sound board, from Theremin.AI's install.sh --dac"
BLOCK_ENDS="# End: Theremin.AI"

# Without -g it would be local to the function that loads this file.
declare -gA DAC_OVERLAYS=(
  [pcm5102]=hifiberry-dac
  [max98357a]="max98357a,no-sdmode"
  [hifiberry-dac]=hifiberry-dac
  [hifiberry-dacplus]=hifiberry-dacplus-std
  [hifiberry-dacplus-pro]=hifiberry-dacplus-pro
  [hifiberry-amp2]=hifiberry-dacplus-std
  [rpi-dacplus]=rpi-dacplus
  [rpi-dacpro]=rpi-dacpro
  [rpi-digiampplus]="rpi-digiampplus,unmute_amp"
  [rpi-codeczero]=rpi-codeczero
)

dac_names() {
  printf '%s\n' "${!DAC_OVERLAYS[@]}" | sort | paste --serial --delimiters ' '
}

without_dac_block() {
  sed "/^$BLOCK_BEGINS/,/^$BLOCK_ENDS/d" "$BOOT/config.txt"
}

has_dac_block() {
  grep --quiet --no-messages "^$BLOCK_BEGINS" "$BOOT/config.txt"
}

# Without its last line, taking the block out would take the rest of the file with it.
check_dac_block() {
  ! has_dac_block || sed -n "/^$BLOCK_BEGINS/,\$p" "$BOOT/config.txt" | grep "^$BLOCK_ENDS" >/dev/null ||
    refuse "$BOOT/config.txt has lost the line \"$BLOCK_ENDS\". Put it back after the board's lines."
}

check_dac() {
  local overlay own
  check_dac_block
  [[ $1 != none ]] || return 0
  overlay=${DAC_OVERLAYS[${1:-?}]:-}
  [[ $overlay ]] || refuse "--dac takes none, or one of these: $(dac_names). docs/box.md lists the boards."
  [[ -f $BOOT/config.txt ]] || refuse "There is no $BOOT/config.txt. --dac needs Raspberry Pi OS."
  [[ -e $BOOT/overlays/${overlay%,*}.dtbo ]] ||
    refuse "This kernel has no overlay ${overlay%,*}. Run \`sudo apt full-upgrade\`, and try again."
  own=$(without_dac_block | tr --delete '\r' | grep --extended-regexp \
    '^\s*dtoverlay\s*=\s*(hifiberry|iqaudio|justboom|allo-|max98357a|rpi-(dac|digiamp|codec))') || true
  [[ -z $own ]] ||
    refuse "$BOOT/config.txt already has ${own%%$'\n'*}. Remove that line, or leave out --dac."
}

dac_block() {
  echo "$BLOCK_BEGINS"
  # An empty name before all others turns off the HAT's overlay, which is outdated on the black
  # IQaudIO boards, and leaves the DigiAMP+ muted.
  [[ $1 != rpi-* ]] || echo "dtoverlay="
  echo "dtoverlay=${DAC_OVERLAYS[$1]}"
  # After an overlay, it makes the dtparam lines that follow apply to the board itself again.
  echo "dtoverlay="
  echo "$BLOCK_ENDS"
}

# Fits the board of this name in place of any earlier one. The name may be none.
set_dac() {
  local config=$BOOT/config.txt
  rm -f "$CODEC_RULES"
  [[ $1 != rpi-codeczero ]] || cp "$SOURCE/systemd/${CODEC_RULES##*/}" "$CODEC_RULES"
  [[ $1 != none ]] || has_dac_block || return 0
  { [[ $1 == none ]] || dac_block "$1"; without_dac_block; } >"$config.new"
  if cmp --silent "$config.new" "$config"; then
    rm "$config.new"
  else
    sync "$config.new"
    mv "$config.new" "$config"
    sync --file-system "$config"
    echo "The sound board in $config is now $1. Run \`sudo reboot\` for that to take effect."
  fi
}
