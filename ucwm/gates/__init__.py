"""Gates: what kind of text is this?"""
