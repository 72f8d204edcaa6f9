import { posix } from 'node:path';
import type { Language } from '../language.ts';

const FIRST_STRING = '(arguments . (argument [(string) (encapsed_string)] @path))';
const FILE = '[(string) @import (encapsed_string) @import (binary_expression right: (string) @import)]';

export const php: Language = {
  grammar: 'php',
  family: 'php',
  extensions: ['php'],
  query: `
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(const_element . (name) @name) @constant
(_ attributes: (attribute_list (attribute_group (attribute (name) @verb parameters: ${FIRST_STRING})))) @route
(scoped_call_expression name: (name) @verb arguments: ${FIRST_STRING}) @route
(member_call_expression name: (name) @verb arguments: ${FIRST_STRING}) @route
(function_call_expression function: (name) @call)
(member_call_expression name: (name) @call)
(scoped_call_expression name: (name) @call)
(object_creation_expression (name) @call)
(require_expression ${FILE})
(require_once_expression ${FILE})`,
  modules: {
    resolve: (specifier, importer, files) => [posix.join(posix.dirname(importer), specifier)].find(files.hasFile),
    // `include_path` is searched too.
    isSurelyLocal: () => false,
  },
};
