import { posix } from 'node:path';
import type { Language } from '../language.ts';

export const ruby: Language = {
  grammar: 'ruby',
  family: 'ruby',
  extensions: ['rb', 'rake'],
  query: `
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @type
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @type
(assignment left: (constant) @name) @constant
(call !receiver method: (identifier) @verb arguments: (argument_list . (string) @path)) @route
(call method: [(identifier) (constant)] @call)
(call receiver: (constant) @call)
(call method: (identifier) @loader arguments: (argument_list . (string) @import) (#eq? @loader "require_relative"))`,
  modules: {
    resolve(specifier, importer, files) {
      const target = posix.join(posix.dirname(importer), specifier);
      return [`${target}.rb`, target].find(files.hasFile);
    },
    isSurelyLocal: () => true,
  },
};
