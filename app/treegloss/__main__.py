from treegloss.cli import main

main(prog_name="treegloss")
