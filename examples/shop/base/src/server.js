import http from 'node:http';
import { receiptLine } from './receipt.js';

http.createServer((_request, response) => response.end(receiptLine({ name: 'Mug', cents: 450 }))).listen(8080);
