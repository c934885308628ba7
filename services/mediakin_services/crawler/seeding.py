"""A crawl's first state, from the job's sources."""

from msgspec.structs import replace

from mediakin.errors import BadItemError
from mediakin.pipeline.task import Task
from mediakin.web.seeds import FileRef, Seeds
from mediakin.web.urls import host_and_port, normalise
from mediakin_services.crawler.frontier import DEFAULT_DEPTH, DEFAULT_MAX_PAGES, Frontier
from mediakin_services.crawler.records import Request
from mediakin_services.crawler.scope import CrawlScope
from mediakin_services.crawler.sitemaps import sitemap_entries


def first_frontier(task: Task) -> Frontier:
    seeds, options = Seeds.read(task.job.work), task.job.spec.options
    depth = DEFAULT_DEPTH if options.depth is None else options.depth
    named = [Request("start", url, depth) for url in seeds.sites]
    # A manifest's row is one page, whatever the depth.
    named += [
        Request("listed", page.url, 0 if page.id else options.depth or 0) for page in seeds.pages
    ]
    named += [Request("media", url) for url in seeds.media]
    # Whoever reads the answers reports an invalid URL, under the id that it belongs to.
    requests = [replace(request, url=url) for request in named if (url := normalise(request.url))]
    entries = [url for sitemap in seeds.sitemaps for url in _entries(task, sitemap)]

    urls = [request.url for request in requests] + entries
    scope = CrawlScope(options, named_hosts=set(map(host_and_port, urls)))
    # The default bounds what a crawl discovers, not what the user has listed.
    listed = len(seeds.pages) + len(entries)
    frontier = Frontier(scope, options.max_pages or DEFAULT_MAX_PAGES + listed)
    frontier.add_entries(entries)
    for request in requests:
        if request.kind == "start":
            scope.add_start(request.url)
        elif request.depth_left:
            scope.add_site(request.url)
        frontier.add(request)
    return frontier


def _entries(task: Task, sitemap: FileRef) -> list[str]:
    try:
        with sitemap.open(task.job.work) as file:
            if entries := sitemap_entries(file):
                return entries
        raise BadItemError("is no sitemap, or lists nothing")
    except BadItemError as error:
        task.skip(sitemap.source, sitemap.source, str(error))
        return []
