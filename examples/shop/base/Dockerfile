FROM node:22-slim
COPY src src
CMD ["node", "src/server.js"]
