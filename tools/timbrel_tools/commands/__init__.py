"""One module for each command: a thin call into the package that owns the job.

Each imports that package inside the command, so that `--help` is quick.
"""
