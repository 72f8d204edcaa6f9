import type { Language } from '../language.ts';

export const java: Language = {
  grammar: 'java',
  family: 'jvm',
  extensions: ['java'],
  query: `
(method_declaration name: (_) @name) @method
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(constant_declaration declarator: (variable_declarator name: (_) @name)) @constant
(field_declaration (modifiers "static") declarator: (variable_declarator name: (_) @name)) @constant
(enum_constant name: (_) @name) @constant
(_ (modifiers (annotation name: (_) @verb arguments: (annotation_argument_list
  [(string_literal) @path (element_value_pair value: (string_literal) @path)])))) @route
(method_invocation name: (_) @call)
(object_creation_expression type: [(type_identifier) @call (generic_type (type_identifier) @call)])`,
};
