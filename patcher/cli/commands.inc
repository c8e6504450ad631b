// In the order of --help. COMMAND(x) is made by x_command().
COMMAND(run)
COMMAND(patch)
COMMAND(list)
COMMAND(inspect)
COMMAND(diff)
COMMAND(report)
COMMAND(check)
