import { posix } from 'node:path';
import type { Language } from '../language.ts';

export const rust: Language = {
  grammar: 'rust',
  family: 'rust',
  extensions: ['rs'],
  query: `
(impl_item body: (declaration_list (function_item name: (_) @name) @method))
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @method
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(enum_variant name: (_) @name) @constant
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant
(attribute_item (attribute (identifier) @verb arguments: (token_tree . (string_literal) @path))) @route
(call_expression function: (field_expression field: (_) @verb) arguments: (arguments . (string_literal) @path . (_)) @route)
(call_expression function: (identifier) @call)
(call_expression function: (field_expression field: (field_identifier) @call))
(call_expression function: (scoped_identifier name: (_) @call))
(generic_function function: (identifier) @call)
(macro_invocation macro: (identifier) @call)
(token_tree (identifier) @call . (token_tree))
(mod_item name: (_) @import !body)`,
  modules: {
    resolve(name, importer, files) {
      const folders = [importer.replace(/\.rs$/, ''), posix.dirname(importer)];
      return folders
        .flatMap((folder) => [posix.join(folder, `${name}.rs`), posix.join(folder, name, 'mod.rs')])
        .find(files.hasFile);
    },
    // `#[path]` and `#[cfg]` can redirect or switch off a `mod`.
    isSurelyLocal: () => false,
  },
};
