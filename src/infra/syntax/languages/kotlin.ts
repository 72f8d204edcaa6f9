import type { Language } from '../language.ts';

export const kotlin: Language = {
  grammar: 'kotlin',
  family: 'jvm',
  extensions: ['kt', 'kts'],
  query: `
(function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(object_declaration name: (_) @name) @type
(type_alias type: (identifier) @name) @type
(source_file (property_declaration (variable_declaration (identifier) @name)) @constant)
(property_declaration (modifiers (property_modifier)) (variable_declaration (identifier) @name)) @constant
(_ (modifiers (annotation (constructor_invocation (user_type) @verb
  (value_arguments . (value_argument (string_literal) @path)))))) @route
(call_expression (call_expression (identifier) @verb (value_arguments . (value_argument (string_literal) @path)))
  (annotated_lambda)) @route
(call_expression . (identifier) @call)
(call_expression . (navigation_expression (identifier) @call .))`,
};
