import type { Language } from '../language.ts';

const CALLED = '[(identifier) @call (generic_name (identifier) @call)]';

export const csharp: Language = {
  grammar: 'c_sharp',
  family: 'dotnet',
  extensions: ['cs'],
  query: `
(method_declaration name: (_) @name) @method
(property_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(class_declaration name: (_) @name) @type
(struct_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(field_declaration (modifier) @modifier (variable_declaration (variable_declarator name: (_) @name))
  (#any-of? @modifier "const" "static")) @constant
(enum_member_declaration name: (_) @name) @constant
(_ (attribute_list (attribute name: (_) @verb
  (attribute_argument_list . (attribute_argument (string_literal) @path))))) @route
(invocation_expression function: (member_access_expression name: (_) @verb)
  arguments: (argument_list . (argument (string_literal) @path) . (_))) @route
(invocation_expression function: ${CALLED})
(invocation_expression function: (member_access_expression name: ${CALLED}))
(member_binding_expression name: ${CALLED})
(object_creation_expression type: ${CALLED})`,
};
