import { posix } from 'node:path';
import { foldersAbove } from '../../../domain/paths.ts';
import type { Language, ModuleRules } from '../language.ts';

const SHARED = `
(struct_specifier name: (type_identifier) @name body: (_)) @type
(union_specifier name: (type_identifier) @name body: (_)) @type
(enum_specifier name: (type_identifier) @name body: (_)) @type
(type_definition declarator: (type_identifier) @name) @type
(preproc_function_def name: (_) @name) @function
(preproc_def name: (_) @name) @constant
(enumerator name: (_) @name) @constant
(translation_unit (declaration declarator: (init_declarator
  declarator: [(identifier) @name (_ declarator: (identifier) @name)])) @constant)
(call_expression function: (identifier) @call)
(preproc_include path: (string_literal) @import)`;

const modules: ModuleRules = {
  resolve: (header, importer, files) =>
    foldersAbove(importer)
      .flatMap((folder) => [posix.join(folder, header), posix.join(folder, 'include', header)])
      .find(files.hasFile),
  // The build decides the include path.
  isSurelyLocal: () => false,
};

export const c: Language = {
  grammar: 'c',
  family: 'c',
  extensions: ['c'],
  query: `(function_declarator declarator: (identifier) @name) @function${SHARED}`,
  modules,
};

const CPP_NAME = `[(identifier) @name (field_identifier) @name
  (qualified_identifier name: [(identifier) @name (qualified_identifier name: (identifier) @name)])]`;

export const cpp: Language = {
  grammar: 'cpp',
  family: 'c',
  // A `.h` may be either language, and this grammar reads both.
  extensions: ['h', 'cc', 'cpp', 'cxx', 'hh', 'hpp', 'hxx'],
  query: `(function_declarator declarator: ${CPP_NAME}) @function${SHARED}

(class_specifier name: (type_identifier) @name body: (_)) @type
(alias_declaration name: (_) @name) @type
(declaration_list (declaration declarator: (init_declarator declarator: (identifier) @name)) @constant)
(call_expression function: (field_expression field: (field_identifier) @call))
(call_expression function: (qualified_identifier name: (identifier) @call))
(call_expression function: (template_function name: (identifier) @call))
(new_expression type: (type_identifier) @call)`,
  modules,
};
