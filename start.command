#!/bin/sh
# A double click opens the workbench on macOS, as does "Run as a Program" on Linux.
exec python3 "$(dirname "$0")/scripts/start.py" "$@"
