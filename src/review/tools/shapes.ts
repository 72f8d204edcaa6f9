// What the reading tools have in common.
import * as z from 'zod';
import type { ToolResult } from '../../domain/pass.ts';
import type { Tool } from '../../domain/tool.ts';

export const MAX_LINES = 800;
export const MAX_PATHS = 200;
export const MAX_MATCHES = 80;

export const lineNumber = z.number().int().min(1);
export const offset = z.number().int().min(0).optional().describe('Results to skip');
export const side = z.enum(['head', 'base']).optional();
// Each further star in one name multiplies the time that a match can take.
export const glob = z
  .string()
  .max(1000)
  .refine((text) => !/(\*+[^*/]+){4}\*/.test(text), 'Use at most four stars in one name');

export const refuse = (text: string): ToolResult => ({ ok: false, text });

export const tool = <Input>(definition: Tool<Input>): Tool => definition;
