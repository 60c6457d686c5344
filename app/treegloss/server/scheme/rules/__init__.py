"""The Rules page: the checks of a project of any kind, and how often each rule is broken."""
