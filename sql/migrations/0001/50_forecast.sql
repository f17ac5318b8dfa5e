-- Belt life forecasts, the replacement plan, their history and the backtest.

CREATE TABLE belt_forecasts (
    belt_id VARCHAR NOT NULL,
    conveyor_id VARCHAR NOT NULL,
    install_date DATE NOT NULL,
    as_of DATE NOT NULL,
    priority INTEGER NOT NULL,
    status VARCHAR NOT NULL,
    flags VARCHAR,
    needs_attention BOOLEAN NOT NULL,
    attention VARCHAR,
    min_cover_mm DOUBLE,
    min_cover_mm_p10 DOUBLE,
    min_cover_mm_p90 DOUBLE,
    remaining_mt_p10 DOUBLE,
    remaining_mt_p50 DOUBLE,
    remaining_mt_p90 DOUBLE,
    wear_out_date_p10 DATE,
    wear_out_date_p50 DATE,
    wear_out_date_p90 DATE,
    evidence VARCHAR NOT NULL,
    basis VARCHAR NOT NULL,
    limit_mm DOUBLE NOT NULL,
    new_cover_mm DOUBLE,
    worst_section VARCHAR,
    worst_position_mm DOUBLE,
    rate_mm_per_mt DOUBLE,
    rate_mm_per_year DOUBLE,
    future_mt_per_year DOUBLE,
    n_surveys INTEGER NOT NULL,
    last_survey_date DATE,
    last_min_reading_mm DOUBLE,
    site_practice_date DATE,
    steepest_line_date DATE
);

COMMENT ON TABLE belt_forecasts IS
'One row per belt in service: the cover left, and when it will reach the limit.';
COMMENT ON COLUMN belt_forecasts.belt_id IS 'The belt, as in belts.';
COMMENT ON COLUMN belt_forecasts.conveyor_id IS 'The conveyor that the belt is on.';
COMMENT ON COLUMN belt_forecasts.install_date IS 'The day on which the belt was installed.';
COMMENT ON COLUMN belt_forecasts.as_of IS
'The day of the forecast. Nothing dated later was used, except plans and shutdowns.';
COMMENT ON COLUMN belt_forecasts.priority IS
'Rank in the list of belts to look at; 1 is the most urgent.';
COMMENT ON COLUMN belt_forecasts.status IS 'The most urgent of the flags, or ok.';
COMMENT ON COLUMN belt_forecasts.flags IS
'Every flag that applies, most urgent first, joined by commas.';
COMMENT ON COLUMN belt_forecasts.needs_attention IS
'Whether someone should act on this belt, or distrust its date.';
COMMENT ON COLUMN belt_forecasts.attention IS 'The flags in plain words.';
COMMENT ON COLUMN belt_forecasts.min_cover_mm IS
'Median estimate of the top cover at the worst place on as_of.';
COMMENT ON COLUMN belt_forecasts.min_cover_mm_p10 IS
'Low estimate of that cover: a 10% chance that less is left.';
COMMENT ON COLUMN belt_forecasts.min_cover_mm_p90 IS
'High estimate of that cover: a 90% chance that less is left.';
COMMENT ON COLUMN belt_forecasts.remaining_mt_p10 IS
'Low estimate of the megatonnes left to carry. NULL when working in time.';
COMMENT ON COLUMN belt_forecasts.remaining_mt_p50 IS
'Median estimate of the megatonnes left to carry.';
COMMENT ON COLUMN belt_forecasts.remaining_mt_p90 IS
'High estimate of the megatonnes left to carry.';
COMMENT ON COLUMN belt_forecasts.wear_out_date_p10 IS
'Early wear-out date: a 10% chance of reaching the limit by then.';
COMMENT ON COLUMN belt_forecasts.wear_out_date_p50 IS
'Median wear-out date. NULL for an idle or unworn belt, with no evidence, or past the horizon.';
COMMENT ON COLUMN belt_forecasts.wear_out_date_p90 IS
'Late wear-out date: a 90% chance of reaching the limit by then.';
COMMENT ON COLUMN belt_forecasts.evidence IS 'What the forecast rests on, in plain words.';
COMMENT ON COLUMN belt_forecasts.basis IS
'What wear is measured against: throughput, or time where there is no tonnage.';
COMMENT ON COLUMN belt_forecasts.limit_mm IS 'The cover at which this belt counts as worn out.';
COMMENT ON COLUMN belt_forecasts.new_cover_mm IS
'The cover when new, from the records and the surveys.';
COMMENT ON COLUMN belt_forecasts.worst_section IS 'The section that is expected to wear out first.';
COMMENT ON COLUMN belt_forecasts.worst_position_mm IS
'Where across the belt that section wears fastest.';
COMMENT ON COLUMN belt_forecasts.rate_mm_per_mt IS 'Median present wear rate at the worst place.';
COMMENT ON COLUMN belt_forecasts.rate_mm_per_year IS
'That rate at the throughput expected over the next year.';
COMMENT ON COLUMN belt_forecasts.future_mt_per_year IS
'Throughput expected over the next year, from the plan or recent months.';
COMMENT ON COLUMN belt_forecasts.n_surveys IS 'Survey dates that the forecast uses.';
COMMENT ON COLUMN belt_forecasts.last_survey_date IS 'The latest of those dates.';
COMMENT ON COLUMN belt_forecasts.last_min_reading_mm IS
'The lowest reading on that date, as written.';
COMMENT ON COLUMN belt_forecasts.site_practice_date IS
'Baseline: when a line through the minimum of each survey reaches the limit.';
COMMENT ON COLUMN belt_forecasts.steepest_line_date IS
'Baseline: when the steepest line of any one position reaches the limit.';

CREATE TABLE replacement_plan (
    belt_id VARCHAR NOT NULL,
    conveyor_id VARCHAR NOT NULL,
    install_date DATE NOT NULL,
    as_of DATE NOT NULL,
    shutdown VARCHAR,
    shutdown_date DATE,
    risk_at_shutdown DOUBLE,
    deferred_shutdown VARCHAR,
    deferred_shutdown_date DATE,
    risk_if_deferred DOUBLE,
    replace_by_date DATE,
    lead_time_days INTEGER NOT NULL,
    order_by_date DATE,
    next_survey_date DATE,
    advice VARCHAR NOT NULL
);

COMMENT ON TABLE replacement_plan IS
'One row per belt in service: which shutdown takes the change, and when to order and survey.';
COMMENT ON COLUMN replacement_plan.belt_id IS 'The belt, as in belts.';
COMMENT ON COLUMN replacement_plan.conveyor_id IS 'The conveyor that the belt is on.';
COMMENT ON COLUMN replacement_plan.install_date IS 'The day on which the belt was installed.';
COMMENT ON COLUMN replacement_plan.as_of IS
'The day of the forecast. Nothing dated later was used, except plans and shutdowns.';
COMMENT ON COLUMN replacement_plan.shutdown IS
'Name of the last shutdown before the risk passes the threshold; else the next one, if the risk'
' passes first. NULL where the calendar has none that settles it.';
COMMENT ON COLUMN replacement_plan.shutdown_date IS 'The day on which that shutdown starts.';
COMMENT ON COLUMN replacement_plan.risk_at_shutdown IS
'Chance, from 0 to 1, that the belt has reached the limit by that shutdown.';
COMMENT ON COLUMN replacement_plan.deferred_shutdown IS 'Name of the shutdown after it.';
COMMENT ON COLUMN replacement_plan.deferred_shutdown_date IS
'The day on which that later shutdown starts.';
COMMENT ON COLUMN replacement_plan.risk_if_deferred IS
'Chance, from 0 to 1, that the belt has reached the limit by the later shutdown.';
COMMENT ON COLUMN replacement_plan.replace_by_date IS
'The day on which the risk reaches the threshold, whatever the calendar.';
COMMENT ON COLUMN replacement_plan.lead_time_days IS
'Days that supply takes: from the register, else the default of the site.';
COMMENT ON COLUMN replacement_plan.order_by_date IS
'The earlier of shutdown_date and replace_by_date, less the lead time. It may be past.';
COMMENT ON COLUMN replacement_plan.next_survey_date IS 'When to measure again; as_of means now.';
COMMENT ON COLUMN replacement_plan.advice IS 'The plan in plain words.';

CREATE TABLE belt_forecast_curves (
    belt_id VARCHAR NOT NULL,
    conveyor_id VARCHAR NOT NULL,
    install_date DATE NOT NULL,
    date DATE NOT NULL,
    cover_mm_p10 DOUBLE,
    cover_mm_p50 DOUBLE,
    cover_mm_p90 DOUBLE,
    site_practice_mm DOUBLE,
    steepest_line_mm DOUBLE
);

COMMENT ON TABLE belt_forecast_curves IS
'One row per belt in service and chart date: the forecast fan and the two baselines.';
COMMENT ON COLUMN belt_forecast_curves.belt_id IS 'The belt, as in belts.';
COMMENT ON COLUMN belt_forecast_curves.conveyor_id IS 'The conveyor that the belt is on.';
COMMENT ON COLUMN belt_forecast_curves.install_date IS 'The day on which the belt was installed.';
COMMENT ON COLUMN belt_forecast_curves.date IS
'The chart date. The fan starts at the latest survey, the baselines at the first.';
COMMENT ON COLUMN belt_forecast_curves.cover_mm_p10 IS
'Low estimate of the cover at the worst place.';
COMMENT ON COLUMN belt_forecast_curves.cover_mm_p50 IS
'Median estimate of the cover at the worst place.';
COMMENT ON COLUMN belt_forecast_curves.cover_mm_p90 IS
'High estimate of the cover at the worst place.';
COMMENT ON COLUMN belt_forecast_curves.site_practice_mm IS
'Baseline: the line through the minimum of each survey, against time.';
COMMENT ON COLUMN belt_forecast_curves.steepest_line_mm IS
'Baseline: the steepest line of any one position, against tonnes.';

CREATE TABLE belt_forecast_history (
    belt_id VARCHAR NOT NULL,
    conveyor_id VARCHAR NOT NULL,
    install_date DATE NOT NULL,
    as_of DATE NOT NULL,
    status VARCHAR NOT NULL,
    min_cover_mm DOUBLE,
    remaining_mt_p50 DOUBLE,
    wear_out_date_p10 DATE,
    wear_out_date_p50 DATE,
    wear_out_date_p90 DATE,
    shutdown VARCHAR,
    order_by_date DATE,
    n_surveys INTEGER NOT NULL,
    last_survey_date DATE,
    readings_digest VARCHAR NOT NULL,
    plan_digest VARCHAR NOT NULL,
    settings_digest VARCHAR NOT NULL,
    carried_mt DOUBLE,
    future_mt_per_year DOUBLE,
    prior_rate DOUBLE,
    previous_as_of DATE,
    moved_days INTEGER,
    moved_by VARCHAR NOT NULL
);

COMMENT ON TABLE belt_forecast_history IS
'One row per belt and night: that forecast, how far its date moved, and what moved it.';
COMMENT ON COLUMN belt_forecast_history.belt_id IS 'The belt, as in belts.';
COMMENT ON COLUMN belt_forecast_history.conveyor_id IS 'The conveyor that the belt is on.';
COMMENT ON COLUMN belt_forecast_history.install_date IS 'The day on which the belt was installed.';
COMMENT ON COLUMN belt_forecast_history.as_of IS
'The day of the forecast. Nothing dated later was used, except plans and shutdowns.';
COMMENT ON COLUMN belt_forecast_history.status IS 'The status on that night.';
COMMENT ON COLUMN belt_forecast_history.min_cover_mm IS
'Median estimate of the cover at the worst place.';
COMMENT ON COLUMN belt_forecast_history.remaining_mt_p50 IS
'Median estimate of the megatonnes left to carry.';
COMMENT ON COLUMN belt_forecast_history.wear_out_date_p10 IS
'Early wear-out date: a 10% chance of reaching the limit by then.';
COMMENT ON COLUMN belt_forecast_history.wear_out_date_p50 IS
'Median wear-out date. NULL for an idle or unworn belt, with no evidence, or past the horizon.';
COMMENT ON COLUMN belt_forecast_history.wear_out_date_p90 IS
'Late wear-out date: a 90% chance of reaching the limit by then.';
COMMENT ON COLUMN belt_forecast_history.shutdown IS 'The shutdown chosen on that night.';
COMMENT ON COLUMN belt_forecast_history.order_by_date IS 'The order-by date on that night.';
COMMENT ON COLUMN belt_forecast_history.n_surveys IS 'Survey dates used.';
COMMENT ON COLUMN belt_forecast_history.last_survey_date IS 'The latest survey used.';
COMMENT ON COLUMN belt_forecast_history.readings_digest IS
'Changes when any reading or record of the belt does.';
COMMENT ON COLUMN belt_forecast_history.plan_digest IS
'Changes when the production plan of the conveyor does.';
COMMENT ON COLUMN belt_forecast_history.settings_digest IS
'Changes when the forecast settings or the limit do.';
COMMENT ON COLUMN belt_forecast_history.carried_mt IS
'Megatonnes carried since installation, with unlogged days estimated.';
COMMENT ON COLUMN belt_forecast_history.future_mt_per_year IS
'Throughput expected over the next year.';
COMMENT ON COLUMN belt_forecast_history.prior_rate IS
'The rate expected from other belts alone, in mm/Mt, or mm/year when working in time.';
COMMENT ON COLUMN belt_forecast_history.previous_as_of IS
'The night of the forecast before this one.';
COMMENT ON COLUMN belt_forecast_history.moved_days IS
'Change in wear_out_date_p50 since then; negative is sooner.';
COMMENT ON COLUMN belt_forecast_history.moved_by IS 'What was new since then, in plain words.';

CREATE TABLE belt_forecast_parameters (
    parameter VARCHAR NOT NULL,
    estimate DOUBLE NOT NULL,
    default_value DOUBLE NOT NULL
);

COMMENT ON TABLE belt_forecast_parameters IS
'One row per quantity that the forecast learns from the history of the site.';
COMMENT ON COLUMN belt_forecast_parameters.parameter IS 'Name of the quantity.';
COMMENT ON COLUMN belt_forecast_parameters.estimate IS 'The value used.';
COMMENT ON COLUMN belt_forecast_parameters.default_value IS
'The value that a site with no history gets.';

CREATE TABLE backtest_forecasts (
    belt_id VARCHAR NOT NULL,
    conveyor_id VARCHAR NOT NULL,
    install_date DATE NOT NULL,
    as_of DATE NOT NULL,
    outcome VARCHAR NOT NULL,
    outcome_date DATE NOT NULL,
    method VARCHAR NOT NULL,
    n_surveys INTEGER NOT NULL,
    observed DOUBLE NOT NULL,
    predicted DOUBLE NOT NULL,
    predicted_p10 DOUBLE,
    predicted_p90 DOUBLE
);

COMMENT ON TABLE backtest_forecasts IS
'One row per replayed date, belt, outcome and method, from the last beltwise backtest.';
COMMENT ON COLUMN backtest_forecasts.belt_id IS 'The belt, as in belts.';
COMMENT ON COLUMN backtest_forecasts.conveyor_id IS 'The conveyor that the belt is on.';
COMMENT ON COLUMN backtest_forecasts.install_date IS 'The day on which the belt was installed.';
COMMENT ON COLUMN backtest_forecasts.as_of IS
'The replayed date. Only what was known by then was used.';
COMMENT ON COLUMN backtest_forecasts.outcome IS
'next_survey (its minimum, in mm) or wear_out (days from as_of).';
COMMENT ON COLUMN backtest_forecasts.outcome_date IS 'The day of that survey, or of wear-out.';
COMMENT ON COLUMN backtest_forecasts.method IS 'beltwise, site_practice or steepest_line.';
COMMENT ON COLUMN backtest_forecasts.n_surveys IS 'Survey dates known by then.';
COMMENT ON COLUMN backtest_forecasts.observed IS 'What happened.';
COMMENT ON COLUMN backtest_forecasts.predicted IS 'What the method expected.';
COMMENT ON COLUMN backtest_forecasts.predicted_p10 IS
'Low end of the 80% range. The baselines give none.';
COMMENT ON COLUMN backtest_forecasts.predicted_p90 IS 'High end of the 80% range.';

CREATE TABLE backtest_scores (
    outcome VARCHAR NOT NULL,
    cases VARCHAR NOT NULL,
    method VARCHAR NOT NULL,
    n_forecasts INTEGER NOT NULL,
    n_belts INTEGER NOT NULL,
    unit VARCHAR NOT NULL,
    mean_absolute_error DOUBLE NOT NULL,
    median_absolute_error DOUBLE NOT NULL,
    bias DOUBLE NOT NULL,
    coverage_pct DOUBLE,
    as_of DATE NOT NULL
);

COMMENT ON TABLE backtest_scores IS
'One row per outcome, group of forecasts and method, from the last beltwise backtest.';
COMMENT ON COLUMN backtest_scores.outcome IS 'next_survey or wear_out.';
COMMENT ON COLUMN backtest_scores.cases IS
'compared (all three methods answered), few_surveys, many_surveys or all.';
COMMENT ON COLUMN backtest_scores.method IS 'beltwise, site_practice or steepest_line.';
COMMENT ON COLUMN backtest_scores.n_forecasts IS 'Forecasts scored.';
COMMENT ON COLUMN backtest_scores.n_belts IS 'Different belts among them.';
COMMENT ON COLUMN backtest_scores.unit IS 'Unit of the errors: mm or days.';
COMMENT ON COLUMN backtest_scores.mean_absolute_error IS 'Mean size of the error.';
COMMENT ON COLUMN backtest_scores.median_absolute_error IS 'Median size of the error.';
COMMENT ON COLUMN backtest_scores.bias IS
'Mean of predicted less observed; positive is too hopeful.';
COMMENT ON COLUMN backtest_scores.coverage_pct IS
'Share of outcomes inside the 80% range. The baselines give none.';
COMMENT ON COLUMN backtest_scores.as_of IS 'The last day of the history that was replayed.';
