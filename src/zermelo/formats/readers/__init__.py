"""Games from the files of other programs. A file is only ever data: the rules that play it are written here."""
