"""`python -m fovea` is the `fovea` command."""

from fovea_launcher import main

main()
