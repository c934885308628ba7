"""Fetch a site's pages and images with Scrapy, 16 at a time, storing nothing.

usage: spider.py URL
"""

import sys

import scrapy
from scrapy.crawler import CrawlerProcess
from scrapy.http import HtmlResponse

SITE = sys.argv[1]


class Spider(scrapy.Spider):
    name = "site"
    start_urls = (SITE,)

    def parse(self, response):
        if isinstance(response, HtmlResponse):
            references = response.xpath("//a/@href | //img/@src").getall()
            for url in {response.urljoin(reference.partition("#")[0]) for reference in references}:
                if url.startswith(SITE):
                    yield scrapy.Request(url)


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 16,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "DOWNLOAD_DELAY": 0,
        "COOKIES_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(Spider)
process.start()
