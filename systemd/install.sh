#!/bin/bash
# Installs glyphwire as a service on Raspberry Pi OS Bookworm or Trixie. Safe to run again, which upgrades it.
set -euo pipefail

usage() {
    cat <<'USAGE'
usage: sudo systemd/install.sh [--barcodes] [--mqtt] [--gadget] [--local-keyboard] [--wheels DIR]
       sudo systemd/install.sh --uninstall [--purge]

  --barcodes        also decode barcodes (zxing-cpp)
  --mqtt            also publish to MQTT brokers (paho-mqtt)
  --gadget          appear to the till as a USB serial port and keyboard
  --local-keyboard  let the service type into this machine
  --wheels DIR      install from these wheels, with no network
  --purge           also delete the config, the trusted keys and the flashed bundles

What an earlier run added stays.
USAGE
}

here=$(cd "$(dirname "$0")" && pwd)
prefix=/opt/glyphwire units=/etc/systemd/system
extras='' gadget='' keyboard='' wheels='' uninstall='' purge=''
while [ $# -gt 0 ]; do
    case $1 in
    --barcodes | --mqtt) extras=$extras,${1#--} ;;
    --local-keyboard) keyboard=yes ;;
    --gadget) gadget=yes ;;
    --wheels) wheels=$(realpath "${2:?--wheels needs a folder}"); shift ;;
    --uninstall) uninstall=yes ;;
    --purge) purge=yes ;;
    -h | --help) usage; exit 0 ;;
    *) usage >&2; exit 2 ;;
    esac
    shift
done
if [ -n "$purge" ] && [ -z "$uninstall" ]; then usage >&2; exit 2; fi
if [ "$(id -u)" != 0 ]; then echo "install.sh: run this as root, with sudo" >&2; exit 2; fi
umask 022

if [ -n "$uninstall" ]; then
    for unit in glyphwire.service glyphwire-gadget.service; do
        if [ -e $units/$unit ]; then systemctl disable --now $unit; fi
    done
    rm -rf $prefix /usr/local/bin/glyphwire $units/glyphwire{,-gadget}.service $units/glyphwire.service.d/{gpio,keyboard}.conf \
        /etc/udev/rules.d/70-glyphwire{,-keyboard}.rules /etc/modules-load.d/glyphwire.conf /run/glyphwire
    if [ -n "$purge" ]; then
        rm -rf /etc/glyphwire /var/lib/glyphwire $units/glyphwire.service.d
        if id glyphwire >/dev/null 2>&1; then userdel glyphwire; fi
    else
        echo "kept /etc/glyphwire and /var/lib/glyphwire; --uninstall --purge deletes them"
    fi
    systemctl daemon-reload
    exit 0
fi

# picamera2 must come from apt, which matches it to libcamera.
for package in python3-venv python3-numpy python3-nacl python3-picamera2 python3-gpiozero; do
    if [ -z "$wheels" ] && ! dpkg-query -W -f '${Status}' $package 2>/dev/null | grep -q 'ok installed'; then
        [ -n "${updated:-}" ] || { apt-get update || true; updated=yes; }
        apt-get install -y --no-install-recommends $package || echo "install.sh: going on without $package" >&2
    fi
done

/usr/bin/python3 -m venv --system-site-packages $prefix
# picamera2 is built for the system's numpy and fails on any other.
numpy=$(/usr/bin/python3 -c 'import numpy; print(numpy.__version__)')
pip=("$prefix/bin/python" -m pip install --quiet --disable-pip-version-check)
package=$here/..
if [ -n "$wheels" ]; then
    pip+=(--no-index --find-links "$wheels")
    package=$(ls -t "$wheels"/glyphwire-*.whl | head -n 1)
fi
"${pip[@]}" "numpy==$numpy" "$package${extras:+[${extras#,}]}"
"${pip[@]}" --force-reinstall --no-deps "$package"
ln -sf $prefix/bin/glyphwire /usr/local/bin/glyphwire

id glyphwire >/dev/null 2>&1 || useradd --system --user-group --home-dir /var/lib/glyphwire --shell /usr/sbin/nologin glyphwire
install -d -o glyphwire -g glyphwire /var/lib/glyphwire
install -d /etc/glyphwire/trusted-keys
[ -e /etc/glyphwire/config.toml ] || install -m 644 "$here/config.toml" /etc/glyphwire/config.toml
install -m 755 "$here/glyphwire-gadget" $prefix/bin/
install -m 644 "$here"/glyphwire{,-gadget}.service $units/
install -D -m 644 "$here/70-glyphwire.rules" /etc/udev/rules.d/70-glyphwire.rules
if getent group gpio >/dev/null; then
    printf '[Service]\nSupplementaryGroups=gpio\n' | install -D -m 644 /dev/stdin $units/glyphwire.service.d/gpio.conf
fi
if [ -n "$keyboard" ]; then
    install -D -m 644 /dev/stdin $units/glyphwire.service.d/keyboard.conf <<'UNIT'
[Unit]
Wants=modprobe@uinput.service
After=modprobe@uinput.service

[Service]
DeviceAllow=/dev/uinput rw
UNIT
    echo 'KERNEL=="uinput", GROUP="glyphwire", MODE="0660"' >/etc/udev/rules.d/70-glyphwire-keyboard.rules
fi
{ udevadm control --reload && udevadm trigger; } 2>/dev/null || true

systemctl daemon-reload
[ -z "$gadget" ] || systemctl enable --now glyphwire-gadget.service
systemctl enable glyphwire.service
systemctl restart glyphwire.service
echo "glyphwire is installed. Its config is /etc/glyphwire/config.toml."
glyphwire status || true
