"""The ids of the built-in mistakes. Banks and decisions files name them, so none may be renamed or removed."""

from grader.errors import did_you_mean

_NAMES = {
    "arithmetic": """
        brackets degrees doubled elementwise factor_left_out inverted other_denominator other_function
        other_quantity power rough_constant rounded_early sign term_left_out unit whole_division
    """,
    "features": """
        all_columns as_codes first_level formula_term index_included no_intercept not_scaled one_left_out
        only_categories only_numbers only_one other_column other_degree other_order pipeline_steps scaled
        target_included
    """,
    "fill": """
        filled_already not_filled other_label other_statistic own_statistic parts_differ rows_dropped
        text_for_numbers zeros_for_gaps
    """,
    "metric": """
        arguments_swapped ddof default_scoring hard_labels last_round_only no_root other_average other_class
        other_correlation other_count other_output other_quantile other_spread other_summary sibling
    """,
    "model": """
        argument_left_out continuity_correction default_solver degrees_of_freedom equal_variances extra_setting
        intercept_not_penalised inverse_strength normal_for_t not_regularised other_errors other_estimator
        other_level other_setting other_side other_solver other_tails other_test ridge_for_logistic setting_left_out
        stopped_early variables_swapped
    """,
    "rows": """
        and_for_or condition_reversed duplicates fitted_on_held_out header mismatched_target not_filtered off_by_one
        other_axis other_join other_limit other_table part_of_the_data scored_on_all scored_on_test scored_on_training
        scored_on_validation transformer_refitted transformer_saw_all whole_data with_validation without_validation
    """,
    "seed": """
        other other_generator set_once set_too_late
    """,
    "selection": """
        absolute bin_edges boundary no_guard not_rounded opposite other_grid other_measure position_for_value
        rounded_first signed sorted_as_text ties
    """,
    "split": """
        fold_count folds_not_shuffled not_asked_for not_shuffled not_stratified one_split other_folds other_size
        other_tool rest_in_halves rows_reordered share_of_the_rest shuffled_first sizes_rounded stratified
        validation_first
    """,
    "state": """
        index_not_reset left_over loop_variable_unused not_emptied not_rebuilt result_not_kept rows_already_shuffled
    """,
    "target": """
        logarithm logarithm_undone no_logarithm other_column
    """,
}
BUILT_IN_IDS = [f"{kind}.{name}" for kind, names in _NAMES.items() for name in names.split()]


def no_such_mistake(name: str, known: list[str]) -> str:
    return f"There is no mistake '{name}'. {did_you_mean(name, known)}"
