// Never calls exposeRowmatch.
