# One image for every service. From the repository's top:
#   docker build -f deploy/Dockerfile -t mediakin .
FROM python:3.11-slim AS build
# "all,torch" for workers on a GPU.
ARG EXTRAS=all
WORKDIR /source
COPY LICENSE README.md pyproject.toml requirements.txt ./
COPY shared shared
COPY services services
# `transformers` does not take the pinned version of `tokenizers`.
RUN case "$EXTRAS" in *torch*) sed -i '/^tokenizers==/d' requirements.txt ;; esac
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m venv /opt/mediakin \
    && /opt/mediakin/bin/pip install --constraint requirements.txt ".[$EXTRAS]"

FROM python:3.11-slim
# For text in SVG drawings: many scripts; the widths of Arial, Times and Courier; and CJK.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        fonts-dejavu-core fonts-liberation fonts-wqy-microhei \
    && rm -r /var/lib/apt/lists/*
COPY --from=build /opt/mediakin /opt/mediakin
# A new named volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --user-group --create-home mediakin \
    && install -d -o mediakin -g mediakin /store /cache /inputs
ENV PATH=/opt/mediakin/bin:$PATH \
    MEDIAKIN_STORE=/store \
    MEDIAKIN_CACHE=/cache/mediakin \
    HF_HOME=/cache/huggingface \
    NUMBA_CACHE_DIR=/cache/numba
USER 10001:10001
WORKDIR /home/mediakin
EXPOSE 8000
CMD ["mediakin", "serve", "--host", "0.0.0.0", "--port", "8000"]
