"""Folder builds: planning, caching, publishing, watching and clusters."""

TASK_MODULE = "rigc.jobs.builds.task"
WORKER_MODULES = (TASK_MODULE, "rigc.compiler.api")  # What a worker loads before its first file.
LOSSY_MODULE = "rigc.compiler.passes.lossy"
