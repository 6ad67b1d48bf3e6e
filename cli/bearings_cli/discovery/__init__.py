"""Works out a bearings.yaml from what is in a folder.

`files` lists the folder, `records` finds the registry and `sources` the lineage, `statuses` guesses what the team's
words mean, and `draft` writes it all down.
"""
