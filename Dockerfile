FROM node:24-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build && npm pack --ignore-scripts --pack-destination /tmp

FROM node:24-bookworm-slim
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates git tini \
  && rm -rf /var/lib/apt/lists/*
COPY --from=build /tmp/counterproof-*.tgz /tmp/
RUN npm install --global --no-audit --no-fund /tmp/counterproof-*.tgz \
  && rm /tmp/counterproof-*.tgz \
  && install --directory --owner node --group node --mode 700 /data
USER node
ENV COUNTERPROOF_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["tini", "--", "counterproof"]
CMD ["serve", "--host", "0.0.0.0", "--port", "3000"]
