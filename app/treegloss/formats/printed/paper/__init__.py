"""Documents with pages. ``outline`` says what they hold, and ``latex`` and ``word`` set it."""
