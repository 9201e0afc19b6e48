"""The playground: its page (`static/`) and the routes behind it, which are private and change with any release."""
