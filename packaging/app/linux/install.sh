#!/bin/sh
# Adds Curator, where it lies now, to this user's menu, file types and ~/.local/bin. --remove undoes that.
set -eu

app=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/curator
entry=$data/applications/curator.desktop
icon=$data/icons/hicolor/scalable/apps/curator.svg
type=$data/mime/packages/curator.xml

case "${1:-}" in
"")
    mkdir -p "${link%/*}" "${entry%/*}" "${icon%/*}" "${type%/*}"
    cp "$app/desktop/curator.svg" "$icon"
    cp "$app/desktop/curator.xml" "$type"
    # A desktop entry unescapes its command twice: as a string, then as quoted arguments.
    quoted=$(printf '%s' "$app/curator" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v '^Exec=' "$app/desktop/curator.desktop"; printf 'Exec="%s" %%f\n' "$quoted"; } >"$entry"
    if [ -e "$link" ] && [ ! "$link" -ef "$app/curator" ]; then
        echo "$link is another program, and was left alone."
    else
        ln -sf "$app/curator" "$link"
    fi
    echo "Curator is in your applications menu, and opens .curator files."
    ;;
--remove)
    rm -f "$entry" "$icon" "$type"
    if [ "$link" -ef "$app/curator" ]; then rm "$link"; fi
    echo "Curator is out of your menu. You can delete $app."
    ;;
*)
    echo "Usage: $0 [--remove]" >&2
    exit 2
    ;;
esac

if command -v update-mime-database >/dev/null && [ -d "$data/mime/packages" ]; then
    update-mime-database "$data/mime"
fi
if command -v update-desktop-database >/dev/null && [ -d "$data/applications" ]; then
    update-desktop-database "$data/applications"
fi
