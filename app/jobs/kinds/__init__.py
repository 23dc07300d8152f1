"""One module for each kind of job, with `run(workspace, parameters, report)`."""
