create table wear_model_info (
    model_version varchar not null,
    trained_as_of date not null,
    n_belts integer not null,
    n_conveyors integer not null,
    folds integer not null,
    repeats integer not null,
    trees integer not null,
    champion varchar not null,
    nested_rmse double not null,
    range_coverage_pct double,
    mlflow_experiment_id varchar
);
comment on table wear_model_info is 'One row: the wear model in use and how it was tested.';
comment on column wear_model_info.model_version is 'Its MLflow version, or unregistered.';
comment on column wear_model_info.trained_as_of is 'The as-of date of the run that trained it.';
comment on column wear_model_info.n_belts is 'Belts that it was trained on.';
comment on column wear_model_info.n_conveyors is 'Conveyors of those belts.';
comment on column wear_model_info.folds is 'Folds in each repeat of the cross-validation.';
comment on column wear_model_info.repeats is
'Repeats for the null, linear and random forest models.';
comment on column wear_model_info.trees is 'Trees in each forest.';
comment on column wear_model_info.champion is 'The candidates in the champion, with their weights.';
comment on column wear_model_info.nested_rmse is
'Error of the champion, choice included, in mm/Mt.';
comment on column wear_model_info.range_coverage_pct is
'Belts within ranges calibrated without them.';
comment on column wear_model_info.mlflow_experiment_id is
'The MLflow experiment. NULL until logged.';

create table wear_model_scores (
    algorithm varchar not null,
    description varchar not null,
    rmse_mean double not null,
    rmse_sd double,
    r2_median double,
    r2_sd double,
    improvement_over_null_pct double,
    n_folds integer not null,
    champion_weight double,
    sort_order integer not null,
    mlflow_run_id varchar
);
comment on table wear_model_scores is 'One row per algorithm: its error on held-out conveyors.';
comment on column wear_model_scores.algorithm is
'null, linear, random_forest, champion or a candidate.';
comment on column wear_model_scores.description is 'What the algorithm is.';
comment on column wear_model_scores.rmse_mean is 'Mean of fold RMSE, in mm/Mt.';
comment on column wear_model_scores.rmse_sd is 'Standard deviation of fold RMSE, in mm/Mt.';
comment on column wear_model_scores.r2_median is 'Median of fold R squared.';
comment on column wear_model_scores.r2_sd is 'Standard deviation of fold R squared.';
comment on column wear_model_scores.improvement_over_null_pct is 'Fall in RMSE on the same folds.';
comment on column wear_model_scores.n_folds is
'Test folds scored. Candidates use the first repeats.';
comment on column wear_model_scores.champion_weight is
'Its weight in the champion, if it is a candidate.';
comment on column wear_model_scores.sort_order is 'The order in which to list the algorithms.';
comment on column wear_model_scores.mlflow_run_id is 'Its MLflow run. NULL until logged.';

create table wear_model_fold_scores (
    algorithm varchar not null,
    repeat_number integer not null,
    fold_number integer not null,
    n_rows integer not null,
    rmse double not null,
    r2 double
);
comment on table wear_model_fold_scores is 'One row per algorithm, repeat and test fold.';
comment on column wear_model_fold_scores.algorithm is 'The algorithm, as in wear_model_scores.';
comment on column wear_model_fold_scores.repeat_number is 'The repeat, from 1.';
comment on column wear_model_fold_scores.fold_number is 'The fold, from 1.';
comment on column wear_model_fold_scores.n_rows is 'Belts in the test fold.';
comment on column wear_model_fold_scores.rmse is 'Root mean square error, in mm/Mt.';
comment on column wear_model_fold_scores.r2 is
'R squared. NULL if the rates in the fold do not vary.';

create table wear_model_comparisons (
    algorithm varchar not null,
    baseline varchar not null,
    rmse_difference_mean double not null,
    rmse_difference_sd double,
    improvement_pct double,
    n_folds integer not null
);
comment on table wear_model_comparisons is 'One row per pair of algorithms, on the folds of both.';
comment on column wear_model_comparisons.algorithm is 'The algorithm, as in wear_model_scores.';
comment on column wear_model_comparisons.baseline is 'The algorithm that it is compared with.';
comment on column wear_model_comparisons.rmse_difference_mean is
'Its RMSE less that of the baseline.';
comment on column wear_model_comparisons.rmse_difference_sd is
'Standard deviation of that over folds.';
comment on column wear_model_comparisons.improvement_pct is 'Fall in mean RMSE from the baseline.';
comment on column wear_model_comparisons.n_folds is 'Test folds compared.';

create table wear_model_tuning (
    algorithm varchar not null,
    parameter varchar not null,
    value varchar not null,
    n_folds integer not null,
    share_pct double not null
);
comment on table wear_model_tuning is 'One row per algorithm, tuned parameter and winning value.';
comment on column wear_model_tuning.algorithm is 'The algorithm, as in wear_model_scores.';
comment on column wear_model_tuning.parameter is 'mtry, node_size or leading_candidate.';
comment on column wear_model_tuning.value is 'The value chosen inside a training fold.';
comment on column wear_model_tuning.n_folds is 'Folds in which it won.';
comment on column wear_model_tuning.share_pct is 'Those as a share of all folds.';

create table wear_model_importance (
    algorithm varchar not null,
    variable varchar not null,
    delta_rmse_mean double not null,
    delta_rmse_sd double,
    conditional_delta_rmse_mean double,
    conditional_delta_rmse_sd double
);
comment on table wear_model_importance is 'One row per algorithm and predictor.';
comment on column wear_model_importance.algorithm is 'The algorithm, as in wear_model_scores.';
comment on column wear_model_importance.variable is 'The predictor.';
comment on column wear_model_importance.delta_rmse_mean is
'Rise in RMSE when it is permuted, in mm/Mt.';
comment on column wear_model_importance.delta_rmse_sd is 'Standard deviation of that over folds.';
comment on column wear_model_importance.conditional_delta_rmse_mean is
'The rise among like conveyors.';
comment on column wear_model_importance.conditional_delta_rmse_sd is 'Its standard deviation.';

create table wear_model_oob_error (
    trees integer not null,
    oob_mse double,
    n_forests integer not null
);
comment on table wear_model_oob_error is 'One row per size of random forest.';
comment on column wear_model_oob_error.trees is 'Trees in the forest.';
comment on column wear_model_oob_error.oob_mse is
'Mean square out-of-bag error, in (mm/Mt) squared.';
comment on column wear_model_oob_error.n_forests is 'Forests averaged.';

create table wear_model_effects (
    algorithm varchar not null,
    variable varchar not null,
    value double,
    level varchar,
    belt_id varchar,
    rate_mm_per_mt double not null
);
comment on table wear_model_effects is 'One row per algorithm, predictor, value and curve.';
comment on column wear_model_effects.algorithm is 'The algorithm, as in wear_model_scores.';
comment on column wear_model_effects.variable is 'The predictor.';
comment on column wear_model_effects.value is 'The value given to a numeric predictor.';
comment on column wear_model_effects.level is 'The value given to duty_group.';
comment on column wear_model_effects.belt_id is
'The belt of this curve. NULL for partial dependence.';
comment on column wear_model_effects.rate_mm_per_mt is 'The predicted wear rate.';

create table wear_model_correlations (
    variable varchar not null,
    other_variable varchar not null,
    correlation double
);
comment on table wear_model_correlations is 'One row per ordered pair of numeric predictors.';
comment on column wear_model_correlations.variable is 'The predictor.';
comment on column wear_model_correlations.other_variable is 'The other predictor.';
comment on column wear_model_correlations.correlation is
'Pearson correlation over the modelled belts.';

create table wear_model_duty_counts (
    duty_group varchar,
    n_conveyors integer not null,
    n_belts integer not null
);
comment on table wear_model_duty_counts is 'One row per duty group among the modelled belts.';
comment on column wear_model_duty_counts.duty_group is
'The duty group. NULL where the register has none.';
comment on column wear_model_duty_counts.n_conveyors is 'Its conveyors.';
comment on column wear_model_duty_counts.n_belts is 'Its belts.';

create table wear_model_belt_counts (
    n_belts integer not null,
    n_conveyors integer not null
);
comment on table wear_model_belt_counts is 'One row per number of modelled belts on a conveyor.';
comment on column wear_model_belt_counts.n_belts is 'Belt lifetimes on one conveyor.';
comment on column wear_model_belt_counts.n_conveyors is 'Conveyors with that many.';

create table wear_model_predictors_by_duty (
    duty_group varchar,
    variable varchar not null,
    n_belts integer not null,
    minimum double,
    median double,
    maximum double
);
comment on table wear_model_predictors_by_duty is 'One row per duty group and numeric predictor.';
comment on column wear_model_predictors_by_duty.duty_group is 'The duty group.';
comment on column wear_model_predictors_by_duty.variable is 'The predictor.';
comment on column wear_model_predictors_by_duty.n_belts is 'Modelled belts that have a value.';
comment on column wear_model_predictors_by_duty.minimum is 'Its least value.';
comment on column wear_model_predictors_by_duty.median is 'Its median.';
comment on column wear_model_predictors_by_duty.maximum is 'Its greatest value.';

create table wear_model_fit_summary (
    statistic varchar not null,
    basis varchar not null,
    unit varchar not null,
    n_belts integer not null,
    rate_mean double,
    r2_mean double,
    r2_sd double,
    std_err_mean double
);
comment on table wear_model_fit_summary is 'One row per wear metric, over the modelled belts.';
comment on column wear_model_fit_summary.statistic is 'max or mean.';
comment on column wear_model_fit_summary.basis is 'throughput or time.';
comment on column wear_model_fit_summary.unit is 'The unit of the rate and its standard error.';
comment on column wear_model_fit_summary.n_belts is 'Belts that have this rate.';
comment on column wear_model_fit_summary.rate_mean is 'Mean wear rate.';
comment on column wear_model_fit_summary.r2_mean is 'Mean R squared of the fits.';
comment on column wear_model_fit_summary.r2_sd is 'Its standard deviation.';
comment on column wear_model_fit_summary.std_err_mean is 'Mean standard error of the slope.';

create table wear_model_held_out (
    belt_id varchar not null,
    conveyor_id varchar not null,
    install_date date not null,
    rate_mm_per_mt double not null,
    std_err double,
    predicted_mm_per_mt double not null,
    predicted_p10 double not null,
    predicted_p90 double not null,
    ratio double,
    verdict varchar not null
);
comment on table wear_model_held_out is
'One row per modelled belt: its rate beside the prediction.';
comment on column wear_model_held_out.belt_id is 'The belt.';
comment on column wear_model_held_out.conveyor_id is 'Its conveyor.';
comment on column wear_model_held_out.install_date is 'When it was installed.';
comment on column wear_model_held_out.rate_mm_per_mt is 'Its measured maximum wear rate.';
comment on column wear_model_held_out.std_err is 'Standard error of that rate, in mm/Mt.';
comment on column wear_model_held_out.predicted_mm_per_mt is
'The prediction made without its conveyor.';
comment on column wear_model_held_out.predicted_p10 is 'Low end of the 80% range, in mm/Mt.';
comment on column wear_model_held_out.predicted_p90 is 'High end of the 80% range, in mm/Mt.';
comment on column wear_model_held_out.ratio is 'Measured over predicted rate.';
comment on column wear_model_held_out.verdict is 'faster, slower or as_expected.';

create view wear_anomalies as
select
    belt_id,
    conveyor_id,
    install_date,
    rate_mm_per_mt,
    std_err,
    predicted_mm_per_mt,
    predicted_p10,
    predicted_p90,
    ratio,
    verdict
from wear_model_held_out
where verdict != 'as_expected';
comment on view wear_anomalies is 'One row per belt outside its range by more than its error.';
comment on column wear_anomalies.belt_id is 'The belt.';
comment on column wear_anomalies.conveyor_id is 'Its conveyor.';
comment on column wear_anomalies.install_date is 'When it was installed.';
comment on column wear_anomalies.rate_mm_per_mt is 'Its measured maximum wear rate.';
comment on column wear_anomalies.std_err is 'Standard error of that rate, in mm/Mt.';
comment on column wear_anomalies.predicted_mm_per_mt is 'The prediction made without its conveyor.';
comment on column wear_anomalies.predicted_p10 is 'Low end of the 80% range, in mm/Mt.';
comment on column wear_anomalies.predicted_p90 is 'High end of the 80% range, in mm/Mt.';
comment on column wear_anomalies.ratio is 'Measured over predicted rate.';
comment on column wear_anomalies.verdict is 'faster or slower.';

create table wear_predictions (
    conveyor_id varchar not null,
    rate_mm_per_mt double not null,
    rate_p10 double not null,
    rate_p90 double not null,
    outside_training_range boolean not null,
    missing_predictors varchar,
    unseen_duty boolean not null,
    note varchar,
    model_version varchar not null
);
comment on table wear_predictions is
'One row per conveyor: the wear rate that its design predicts.';
comment on column wear_predictions.conveyor_id is 'The conveyor.';
comment on column wear_predictions.rate_mm_per_mt is 'Expected maximum wear rate of a belt on it.';
comment on column wear_predictions.rate_p10 is 'One belt in ten wears more slowly, in mm/Mt.';
comment on column wear_predictions.rate_p90 is 'One belt in ten wears faster, in mm/Mt.';
comment on column wear_predictions.outside_training_range is 'Whether the model extrapolates.';
comment on column wear_predictions.missing_predictors is
'Predictors that it lacks, comma-separated.';
comment on column wear_predictions.unseen_duty is 'Whether no modelled belt has its duty.';
comment on column wear_predictions.note is 'Why the range is wider than usual, in words.';
comment on column wear_predictions.model_version is 'The MLflow version, or unregistered.';

create table wear_model_figures (
    name varchar not null,
    title varchar not null,
    caption varchar not null,
    svg varchar not null,
    sort_order integer not null
);
comment on table wear_model_figures is 'One row per figure of the wear-rate study.';
comment on column wear_model_figures.name is 'A short name, also that of its MLflow artifact.';
comment on column wear_model_figures.title is 'Its heading.';
comment on column wear_model_figures.caption is 'How to read it.';
comment on column wear_model_figures.svg is 'The figure as SVG.';
comment on column wear_model_figures.sort_order is 'The order in which to show the figures.';

-- A digest of the tracking address at which the model in use is registered.
create table private.wear_model_registry (address_digest varchar not null);
