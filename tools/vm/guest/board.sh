#!/usr/bin/env bash
# Run once in the guest. Gives Debian what a Pi and Raspberry Pi OS would have brought.
set -euo pipefail
share=/mnt/share

echo "share $share 9p trans=virtio,msize=512000 0 0" >>/etc/fstab
useradd --create-home --groups sudo,adm owner
echo 'owner ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/owner
echo box >/etc/hostname
echo "127.0.0.1 localhost box $(hostname)" >/etc/hosts
systemctl mask --now apt-daily{,-upgrade}.timer serial-getty@ttyS0 getty@tty1 &>/dev/null

# There is no network, so apt and pip are told, each in its own settings, to look in the share.
rm -rf /etc/apt/sources.list.d/* /var/lib/apt/lists/*
echo "deb [trusted=yes] file:$share/debs ./" >/etc/apt/sources.list
printf '[global]\nno-index = true\nfind-links = %s\n' "$share/wheels" >/etc/pip.conf

# As raspberrypi-sys-mods does.
groupadd --system gpio
cat >/etc/udev/rules.d/60-pi.rules <<END
SUBSYSTEM=="gpio", GROUP="gpio", MODE="0660"
SUBSYSTEM=="dma_heap", GROUP="video", MODE="0660"
SUBSYSTEM=="dma_heap", KERNEL=="system", SYMLINK+="dma_heap/vidbuf_cached"
END
udevadm control --reload
udevadm trigger --subsystem-match dma_heap

# A Pi 4's header, a sound card, and plain files for the CPU governor that QEMU lacks.
cat >/usr/local/sbin/board <<'END'
#!/bin/sh -e
modprobe -a snd-aloop gpio-sim
mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
chip=/sys/kernel/config/gpio-sim/pi
mkdir -p $chip/bank0
echo 54 >$chip/bank0/num_lines
echo pinctrl-bcm2711 >$chip/bank0/label
echo 1 >$chip/live
{ cat /proc/cpuinfo; echo 'Revision : c03114'; } >/run/cpuinfo
cpufreq=/sys/devices/system/cpu/cpufreq
mount -t tmpfs none $cpufreq
mkdir $cpufreq/policy0
echo ondemand >$cpufreq/policy0/scaling_governor
udevadm settle
END
chmod +x /usr/local/sbin/board
cat >/etc/systemd/system/board.service <<END
[Unit]
Before=theremin.service
[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/usr/local/sbin/board
[Install]
WantedBy=multi-user.target
END
# gpiozero wants a Pi's revision code, and the service has a /proc of its own.
mkdir /etc/systemd/system/theremin.service.d
printf '[Service]\nBindReadOnlyPaths=/run/cpuinfo:/proc/cpuinfo\n' \
  >/etc/systemd/system/theremin.service.d/board.conf
systemctl enable --now board

mkdir -p /usr/share/libcamera/pipeline/virtual
cat >/usr/share/libcamera/pipeline/virtual/virtual.yaml <<END
"Virtual0":
  supported_formats:
  - {width: 640, height: 480, frame_rates: [10]}
  test_pattern: "bars"
  model: "virtual"
END
# The virtual camera ignores a tuning, but with one the service restarts libcamera as on a Pi.
mkdir -p /usr/share/libcamera/ipa/rpi/vc4
echo '{"version": 2.0, "algorithms": [{"rpi.contrast": {"ce_enable": 1}}]}' \
  >/usr/share/libcamera/ipa/rpi/vc4/virtual.json

mkdir -p /boot/firmware/overlays
touch /boot/firmware/overlays/rpi-codeczero.dtbo
echo dtparam=audio=on >/boot/firmware/config.txt
sync
