import type { Language } from '../language.ts';

export const go: Language = {
  grammar: 'go',
  family: 'go',
  extensions: ['go'],
  isPackagePrivate: (name) => !/^\p{Lu}/u.test(name),
  query: `
(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @method
(method_elem name: (_) @name) @method
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(source_file (const_declaration (const_spec name: (identifier) @name) @constant))
(source_file (var_declaration (var_spec name: (identifier) @name) @constant))
(source_file (var_declaration (var_spec_list (var_spec name: (identifier) @name) @constant)))
(call_expression function: (selector_expression field: (_) @verb)
  arguments: (argument_list . (interpreted_string_literal) @path . (_))) @route
(call_expression function: (identifier) @call)
(call_expression function: (selector_expression field: (_) @call))
(composite_literal type: (type_identifier) @call)`,
};
