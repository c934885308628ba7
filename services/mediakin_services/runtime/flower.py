"""Flower, connected as the workers are. Arguments are passed on to it."""

import os
import sys

import click
from celery.bin.base import CLIContext
from flower.command import flower

from mediakin.errors import MediakinError
from mediakin.settings import from_environment
from mediakin_services.jobs.settings import ServiceSettings
from mediakin_services.runtime.app import celery_app
from mediakin_services.runtime.settings import broker_url

if __name__ == "__main__":
    try:
        app = celery_app(broker_url(from_environment(ServiceSettings)))
    except MediakinError as error:
        sys.exit(f"Error: {error}")
    # The arguments name the job, and Flower's own columns leave them out.
    os.environ.setdefault("FLOWER_TASKS_COLUMNS", "name,args,state,received,runtime,worker")
    # In place of the `celery` command, which would take a broker from the environment.
    shared = CLIContext(app=app, no_color=True, workdir=None, quiet=True)
    parent = click.Context(click.Group(), obj=shared)
    # Otherwise Flower runs any flowerconfig.py in the working folder.
    flower.main([f"--conf={os.devnull}", *sys.argv[1:]], parent=parent)
