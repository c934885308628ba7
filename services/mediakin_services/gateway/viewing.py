"""A registry that shows a result's folder as a job that has succeeded."""

from mediakin.errors import MediakinError
from mediakin.pipeline.job import Job, JobSpec
from mediakin.protocol import JobStatus
from mediakin.result.files import ResultFiles
from mediakin.storage.store import Store
from mediakin_services.jobs.registry import Registry
from mediakin_services.jobs.states import new_id


class ViewingRegistry(Registry):
    """`store` is temporary and holds all else, so deleting the job does not touch the folder."""

    def __init__(self, store: Store, viewed: ResultFiles) -> None:
        super().__init__(store)
        self.viewed_id, self._viewed = new_id(), viewed
        status = super().submit(self.viewed_id, JobSpec(viewed.info.sources, viewed.info.options))
        self.end(status, "succeeded", ())

    def job(self, job_id: str) -> Job:
        job = super().job(job_id)
        if job_id == self.viewed_id:
            job.result, job.collection = self._viewed.store, self._viewed.collection
        return job

    def submit(self, job_id: str, spec: JobSpec) -> JobStatus:
        if spec.sources:  # its result would go with the temporary store; a refit's is applied
            raise MediakinError("`mediakin view` starts no jobs. Use `mediakin serve` for that.")
        return super().submit(job_id, spec)
