-- Belt life forecasts, the replacement plan, their history and the backtest.

create table belt_forecasts (
    belt_id varchar not null,
    conveyor_id varchar not null,
    install_date date not null,
    as_of date not null,
    priority integer not null,
    status varchar not null,
    flags varchar,
    needs_attention boolean not null,
    attention varchar,
    min_cover_mm double,
    min_cover_mm_p10 double,
    min_cover_mm_p90 double,
    remaining_mt_p10 double,
    remaining_mt_p50 double,
    remaining_mt_p90 double,
    wear_out_date_p10 date,
    wear_out_date_p50 date,
    wear_out_date_p90 date,
    evidence varchar not null,
    basis varchar not null,
    limit_mm double not null,
    new_cover_mm double,
    worst_section varchar,
    worst_position_mm double,
    rate_mm_per_mt double,
    rate_mm_per_year double,
    future_mt_per_year double,
    n_surveys integer not null,
    last_survey_date date,
    last_min_reading_mm double,
    site_practice_date date,
    steepest_line_date date
);

comment on table belt_forecasts is
'One row per belt in service: the cover left, and when it will reach the limit.';
comment on column belt_forecasts.belt_id is 'The belt, as in belts.';
comment on column belt_forecasts.conveyor_id is 'The conveyor that the belt is on.';
comment on column belt_forecasts.install_date is 'The day on which the belt was installed.';
comment on column belt_forecasts.as_of is
'The day of the forecast. Nothing dated later was used, except plans and shutdowns.';
comment on column belt_forecasts.priority is
'Rank in the list of belts to look at; 1 is the most urgent.';
comment on column belt_forecasts.status is 'The most urgent of the flags, or ok.';
comment on column belt_forecasts.flags is
'Every flag that applies, most urgent first, joined by commas.';
comment on column belt_forecasts.needs_attention is
'Whether someone should act on this belt, or distrust its date.';
comment on column belt_forecasts.attention is 'The flags in plain words.';
comment on column belt_forecasts.min_cover_mm is
'Median estimate of the top cover at the worst place on as_of.';
comment on column belt_forecasts.min_cover_mm_p10 is
'Low estimate of that cover: a 10% chance that less is left.';
comment on column belt_forecasts.min_cover_mm_p90 is
'High estimate of that cover: a 90% chance that less is left.';
comment on column belt_forecasts.remaining_mt_p10 is
'Low estimate of the megatonnes left to carry. NULL when working in time.';
comment on column belt_forecasts.remaining_mt_p50 is
'Median estimate of the megatonnes left to carry.';
comment on column belt_forecasts.remaining_mt_p90 is
'High estimate of the megatonnes left to carry.';
comment on column belt_forecasts.wear_out_date_p10 is
'Early wear-out date: a 10% chance of reaching the limit by then.';
comment on column belt_forecasts.wear_out_date_p50 is
'Median wear-out date. NULL for an idle or unworn belt, with no evidence, or past the horizon.';
comment on column belt_forecasts.wear_out_date_p90 is
'Late wear-out date: a 90% chance of reaching the limit by then.';
comment on column belt_forecasts.evidence is 'What the forecast rests on, in plain words.';
comment on column belt_forecasts.basis is
'What wear is measured against: throughput, or time where there is no tonnage.';
comment on column belt_forecasts.limit_mm is 'The cover at which this belt counts as worn out.';
comment on column belt_forecasts.new_cover_mm is
'The cover when new, from the records and the surveys.';
comment on column belt_forecasts.worst_section is 'The section that is expected to wear out first.';
comment on column belt_forecasts.worst_position_mm is
'Where across the belt that section wears fastest.';
comment on column belt_forecasts.rate_mm_per_mt is 'Median present wear rate at the worst place.';
comment on column belt_forecasts.rate_mm_per_year is
'That rate at the throughput expected over the next year.';
comment on column belt_forecasts.future_mt_per_year is
'Throughput expected over the next year, from the plan or recent months.';
comment on column belt_forecasts.n_surveys is 'Survey dates that the forecast uses.';
comment on column belt_forecasts.last_survey_date is 'The latest of those dates.';
comment on column belt_forecasts.last_min_reading_mm is
'The lowest reading on that date, as written.';
comment on column belt_forecasts.site_practice_date is
'Baseline: when a line through the minimum of each survey reaches the limit.';
comment on column belt_forecasts.steepest_line_date is
'Baseline: when the steepest line of any one position reaches the limit.';

create table replacement_plan (
    belt_id varchar not null,
    conveyor_id varchar not null,
    install_date date not null,
    as_of date not null,
    shutdown varchar,
    shutdown_date date,
    risk_at_shutdown double,
    deferred_shutdown varchar,
    deferred_shutdown_date date,
    risk_if_deferred double,
    replace_by_date date,
    lead_time_days integer not null,
    order_by_date date,
    next_survey_date date,
    advice varchar not null
);

comment on table replacement_plan is
'One row per belt in service: which shutdown takes the change, and when to order and survey.';
comment on column replacement_plan.belt_id is 'The belt, as in belts.';
comment on column replacement_plan.conveyor_id is 'The conveyor that the belt is on.';
comment on column replacement_plan.install_date is 'The day on which the belt was installed.';
comment on column replacement_plan.as_of is
'The day of the forecast. Nothing dated later was used, except plans and shutdowns.';
comment on column replacement_plan.shutdown is
'Name of the last shutdown before the risk passes the threshold; else the next one, if the risk'
' passes first. NULL where the calendar has none that settles it.';
comment on column replacement_plan.shutdown_date is 'The day on which that shutdown starts.';
comment on column replacement_plan.risk_at_shutdown is
'Chance, from 0 to 1, that the belt has reached the limit by that shutdown.';
comment on column replacement_plan.deferred_shutdown is 'Name of the shutdown after it.';
comment on column replacement_plan.deferred_shutdown_date is
'The day on which that later shutdown starts.';
comment on column replacement_plan.risk_if_deferred is
'Chance, from 0 to 1, that the belt has reached the limit by the later shutdown.';
comment on column replacement_plan.replace_by_date is
'The day on which the risk reaches the threshold, whatever the calendar.';
comment on column replacement_plan.lead_time_days is
'Days that supply takes: from the register, else the default of the site.';
comment on column replacement_plan.order_by_date is
'The earlier of shutdown_date and replace_by_date, less the lead time. It may be past.';
comment on column replacement_plan.next_survey_date is 'When to measure again; as_of means now.';
comment on column replacement_plan.advice is 'The plan in plain words.';

create table belt_forecast_curves (
    belt_id varchar not null,
    conveyor_id varchar not null,
    install_date date not null,
    date date not null,
    cover_mm_p10 double,
    cover_mm_p50 double,
    cover_mm_p90 double,
    site_practice_mm double,
    steepest_line_mm double
);

comment on table belt_forecast_curves is
'One row per belt in service and chart date: the forecast fan and the two baselines.';
comment on column belt_forecast_curves.belt_id is 'The belt, as in belts.';
comment on column belt_forecast_curves.conveyor_id is 'The conveyor that the belt is on.';
comment on column belt_forecast_curves.install_date is 'The day on which the belt was installed.';
comment on column belt_forecast_curves.date is
'The chart date. The fan starts at the latest survey, the baselines at the first.';
comment on column belt_forecast_curves.cover_mm_p10 is
'Low estimate of the cover at the worst place.';
comment on column belt_forecast_curves.cover_mm_p50 is
'Median estimate of the cover at the worst place.';
comment on column belt_forecast_curves.cover_mm_p90 is
'High estimate of the cover at the worst place.';
comment on column belt_forecast_curves.site_practice_mm is
'Baseline: the line through the minimum of each survey, against time.';
comment on column belt_forecast_curves.steepest_line_mm is
'Baseline: the steepest line of any one position, against tonnes.';

create table belt_forecast_history (
    belt_id varchar not null,
    conveyor_id varchar not null,
    install_date date not null,
    as_of date not null,
    status varchar not null,
    min_cover_mm double,
    remaining_mt_p50 double,
    wear_out_date_p10 date,
    wear_out_date_p50 date,
    wear_out_date_p90 date,
    shutdown varchar,
    order_by_date date,
    n_surveys integer not null,
    last_survey_date date,
    readings_digest varchar not null,
    plan_digest varchar not null,
    settings_digest varchar not null,
    carried_mt double,
    future_mt_per_year double,
    prior_rate double,
    previous_as_of date,
    moved_days integer,
    moved_by varchar not null
);

comment on table belt_forecast_history is
'One row per belt and night: that forecast, how far its date moved, and what moved it.';
comment on column belt_forecast_history.belt_id is 'The belt, as in belts.';
comment on column belt_forecast_history.conveyor_id is 'The conveyor that the belt is on.';
comment on column belt_forecast_history.install_date is 'The day on which the belt was installed.';
comment on column belt_forecast_history.as_of is
'The day of the forecast. Nothing dated later was used, except plans and shutdowns.';
comment on column belt_forecast_history.status is 'The status on that night.';
comment on column belt_forecast_history.min_cover_mm is
'Median estimate of the cover at the worst place.';
comment on column belt_forecast_history.remaining_mt_p50 is
'Median estimate of the megatonnes left to carry.';
comment on column belt_forecast_history.wear_out_date_p10 is
'Early wear-out date: a 10% chance of reaching the limit by then.';
comment on column belt_forecast_history.wear_out_date_p50 is
'Median wear-out date. NULL for an idle or unworn belt, with no evidence, or past the horizon.';
comment on column belt_forecast_history.wear_out_date_p90 is
'Late wear-out date: a 90% chance of reaching the limit by then.';
comment on column belt_forecast_history.shutdown is 'The shutdown chosen on that night.';
comment on column belt_forecast_history.order_by_date is 'The order-by date on that night.';
comment on column belt_forecast_history.n_surveys is 'Survey dates used.';
comment on column belt_forecast_history.last_survey_date is 'The latest survey used.';
comment on column belt_forecast_history.readings_digest is
'Changes when any reading or record of the belt does.';
comment on column belt_forecast_history.plan_digest is
'Changes when the production plan of the conveyor does.';
comment on column belt_forecast_history.settings_digest is
'Changes when the forecast settings or the limit do.';
comment on column belt_forecast_history.carried_mt is
'Megatonnes carried since installation, with unlogged days estimated.';
comment on column belt_forecast_history.future_mt_per_year is
'Throughput expected over the next year.';
comment on column belt_forecast_history.prior_rate is
'The rate expected from other belts alone, in mm/Mt, or mm/year when working in time.';
comment on column belt_forecast_history.previous_as_of is
'The night of the forecast before this one.';
comment on column belt_forecast_history.moved_days is
'Change in wear_out_date_p50 since then; negative is sooner.';
comment on column belt_forecast_history.moved_by is 'What was new since then, in plain words.';

create table belt_forecast_parameters (
    parameter varchar not null,
    estimate double not null,
    default_value double not null
);

comment on table belt_forecast_parameters is
'One row per quantity that the forecast learns from the history of the site.';
comment on column belt_forecast_parameters.parameter is 'Name of the quantity.';
comment on column belt_forecast_parameters.estimate is 'The value used.';
comment on column belt_forecast_parameters.default_value is
'The value that a site with no history gets.';

create table backtest_forecasts (
    belt_id varchar not null,
    conveyor_id varchar not null,
    install_date date not null,
    as_of date not null,
    outcome varchar not null,
    outcome_date date not null,
    method varchar not null,
    n_surveys integer not null,
    observed double not null,
    predicted double not null,
    predicted_p10 double,
    predicted_p90 double
);

comment on table backtest_forecasts is
'One row per replayed date, belt, outcome and method, from the last beltwise backtest.';
comment on column backtest_forecasts.belt_id is 'The belt, as in belts.';
comment on column backtest_forecasts.conveyor_id is 'The conveyor that the belt is on.';
comment on column backtest_forecasts.install_date is 'The day on which the belt was installed.';
comment on column backtest_forecasts.as_of is
'The replayed date. Only what was known by then was used.';
comment on column backtest_forecasts.outcome is
'next_survey (its minimum, in mm) or wear_out (days from as_of).';
comment on column backtest_forecasts.outcome_date is 'The day of that survey, or of wear-out.';
comment on column backtest_forecasts.method is 'beltwise, site_practice or steepest_line.';
comment on column backtest_forecasts.n_surveys is 'Survey dates known by then.';
comment on column backtest_forecasts.observed is 'What happened.';
comment on column backtest_forecasts.predicted is 'What the method expected.';
comment on column backtest_forecasts.predicted_p10 is
'Low end of the 80% range. The baselines give none.';
comment on column backtest_forecasts.predicted_p90 is 'High end of the 80% range.';

create table backtest_scores (
    outcome varchar not null,
    cases varchar not null,
    method varchar not null,
    n_forecasts integer not null,
    n_belts integer not null,
    unit varchar not null,
    mean_absolute_error double not null,
    median_absolute_error double not null,
    bias double not null,
    coverage_pct double,
    as_of date not null
);

comment on table backtest_scores is
'One row per outcome, group of forecasts and method, from the last beltwise backtest.';
comment on column backtest_scores.outcome is 'next_survey or wear_out.';
comment on column backtest_scores.cases is
'compared (all three methods answered), few_surveys, many_surveys or all.';
comment on column backtest_scores.method is 'beltwise, site_practice or steepest_line.';
comment on column backtest_scores.n_forecasts is 'Forecasts scored.';
comment on column backtest_scores.n_belts is 'Different belts among them.';
comment on column backtest_scores.unit is 'Unit of the errors: mm or days.';
comment on column backtest_scores.mean_absolute_error is 'Mean size of the error.';
comment on column backtest_scores.median_absolute_error is 'Median size of the error.';
comment on column backtest_scores.bias is
'Mean of predicted less observed; positive is too hopeful.';
comment on column backtest_scores.coverage_pct is
'Share of outcomes inside the 80% range. The baselines give none.';
comment on column backtest_scores.as_of is 'The last day of the history that was replayed.';
