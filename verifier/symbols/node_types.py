"""What the grammars call the parts of a program. They mostly agree, so each list serves all of them."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


NAMED_FUNCTIONS = _words(
    """function_definition function_declaration generator_function_declaration function_item local_function_statement
    method_definition method_declaration method singleton_method constructor_declaration constructor_definition
    modifier_definition fallback_receive_definition property_declaration"""
)
FUNCTIONS = NAMED_FUNCTIONS | _words(
    """lambda lambda_expression function_expression generator_function arrow_function func_literal closure_expression
    anonymous_function anonymous_method_expression"""
)
CLASSES = _words(
    """class class_definition class_declaration abstract_class_declaration class_specifier struct_specifier impl_item
    trait_item trait_declaration interface_declaration enum_declaration record_declaration struct_declaration
    contract_declaration library_declaration"""
)
# Each child of one of these is a statement.
BLOCKS = _words(
    """block statement_block compound_statement statement_list body_statement block_body function_body block_statement
    constructor_body colon_block then else do class_body declaration_list field_declaration_list contract_body
    switch_body switch_block match_block"""
)
NAMES = _words(
    """identifier variable_name shorthand_property_identifier shorthand_property_identifier_pattern instance_variable
    global_variable constant this self"""
)
PARAMETER_LISTS = _words(
    """parameters formal_parameters parameter_list method_parameters lambda_parameters inferred_parameters
    closure_parameters"""
)
DECORATORS = _words(
    "decorator annotation marker_annotation attribute_list attribute_item modifier_invocation visibility"
)
LOOPS = _words(
    """for_statement for_in_statement foreach_statement enhanced_for_statement for_range_loop while_statement
    do_statement do_while_statement for_expression while_expression loop_expression for while until do_block"""
)
# With the field that holds what is assigned. Without one, any name in its head may be.
ASSIGNMENTS = {
    node_type: field
    for field, node_types in {
        "left": """assignment augmented_assignment assignment_expression augmented_assignment_expression
            reference_assignment_expression operator_assignment compound_assignment_expr short_var_declaration
            assignment_statement for_in_statement for_in_clause range_clause receive_statement foreach_statement""",
        "name": """named_expression variable_declarator var_spec const_spec enhanced_for_statement resource const_item
            static_item state_variable_declaration variable_declaration preproc_def""",
        "declarator": "init_declarator for_range_loop declaration",
        "pattern": "let_declaration let_condition for_expression for match_arm",
        "alias": "as_pattern",
        "": """update_expression block_parameters case_pattern catch_clause global_declaration global_statement
            variable_declaration_tuple""",
    }.items()
    for node_type in node_types.split()
}
# Those that make a new variable, so that one of that name further out is another.
DECLARATIONS = _words(
    """variable_declarator variable_declaration short_var_declaration var_spec const_spec init_declarator declaration
    let_declaration let_condition state_variable_declaration enhanced_for_statement for_in_statement for_range_loop
    range_clause foreach_statement for_expression for_statement as_pattern named_expression block_parameters
    assignment"""
)
# Those that can give what a variable holds a second name.
PLAIN_ASSIGNMENTS = _words(
    """assignment assignment_expression reference_assignment_expression assignment_statement short_var_declaration
    variable_declarator init_declarator let_declaration named_expression"""
)
IMPORTS = _words("import_statement import_from_statement import_declaration import_spec")
# In the head of a class.
BASE_LISTS = _words(
    """argument_list class_heritage extends_clause implements_clause superclass super_interfaces type_list base_clause
    class_interface_clause base_list base_class_clause inheritance_specifier"""
)
# What else an outline lists.
TYPES = _words(
    """type_spec type_alias type_alias_declaration type_definition type_item struct_item enum_item union_item
    enum_specifier union_specifier annotation_type_declaration delegate_declaration event_definition
    error_declaration"""
)
MACROS = _words("preproc_function_def macro_definition")
USES = IMPORTS | _words("namespace_use_declaration using_directive use_declaration import_directive preproc_include")
COMMENTS = _words("comment line_comment block_comment html_comment text jsx_text regex_pattern")
# Only the text of a string: what is interpolated into it is code.
STRING_PARTS = _words(
    """string_content string_fragment multiline_string_fragment nowdoc_string heredoc_content raw_string_content
    interpreted_string_literal_content raw_string_literal_content string_literal_content verbatim_string_literal"""
)
