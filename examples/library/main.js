// Usage: node main.js REPOSITORY
import { problemsIn } from './problems.js';

const problems = await problemsIn(process.argv[2] ?? '.');
console.log(problems.join('\n') || 'Ready to merge.');
process.exitCode = problems.length > 0 ? 1 : 0;
