"""What readers and writers share: files, archives, XML, tables, and safe text for LaTeX and HTML."""
