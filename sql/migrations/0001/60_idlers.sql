-- One row per recording that a model has seen. A corrected speed calls for a new diagnosis.
create table private.idler_diagnoses (
    recording_id bigint not null,
    rpm double,
    model_version varchar not null,
    failure_mode varchar not null,
    severity varchar,
    side varchar,
    confidence double,
    diagnosis_note varchar
);

-- One row per diagnosis that a later one contradicted.
create table private.replaced_diagnoses (
    recording_id bigint not null,
    replaced_on date not null,
    model_version varchar not null,
    failure_mode varchar not null,
    severity varchar,
    side varchar,
    confidence double
);

create table idler_models (
    model_version varchar not null,
    is_current boolean not null,
    trained_as_of date not null,
    method varchar not null,
    held_out_split varchar not null,
    n_recordings integer not null,
    n_classes integer not null,
    registry_version varchar,
    mlflow_run_id varchar,
    mlflow_experiment_id varchar
);
comment on table idler_models is 'One row per idler classifier that has been in use.';
comment on column idler_models.model_version is
'A digest of its labels and settings, so the same labels always give the same version.';
comment on column idler_models.is_current is 'Whether it is the one in use.';
comment on column idler_models.trained_as_of is 'The date of the run that trained it.';
comment on column idler_models.method is 'The champion among the methods.';
comment on column idler_models.held_out_split is 'The split on which it was chosen.';
comment on column idler_models.n_recordings is 'Labelled recordings that it learnt from.';
comment on column idler_models.n_classes is 'Combinations of failure mode, severity and side.';
comment on column idler_models.registry_version is
'Its version in the MLflow registry. NULL until MLflow has been reached.';
comment on column idler_models.mlflow_run_id is 'The champion''s MLflow run.';
comment on column idler_models.mlflow_experiment_id is 'That run''s experiment.';

create table idler_model_classes (
    class_name varchar not null,
    failure_mode varchar not null,
    severity varchar,
    side varchar,
    n_recordings integer not null,
    is_tested boolean not null
);
comment on table idler_model_classes is 'One row per class that the current model can name.';
comment on column idler_model_classes.class_name is 'Its failure mode, severity and side together.';
comment on column idler_model_classes.failure_mode is 'healthy, or the fault.';
comment on column idler_model_classes.severity is 'As labelled, if at all.';
comment on column idler_model_classes.side is 'As labelled, if at all.';
comment on column idler_model_classes.n_recordings is 'Its recordings that the model learnt from.';
comment on column idler_model_classes.is_tested is
'False if it has too few specimens, speeds or recordings for any to be held out.';

create table idler_model_scores (
    method varchar not null,
    split varchar not null,
    is_champion boolean not null,
    accuracy double not null,
    recording_accuracy double not null,
    false_negative_rate double,
    false_alarm_rate double,
    side_accuracy double,
    severity_accuracy double,
    failure_mode_accuracy double,
    cost double not null,
    n_windows integer not null,
    svm_c double,
    features varchar not null,
    model_version varchar not null,
    mlflow_run_id varchar
);
comment on table idler_model_scores is 'One row per method and split. Shares run from 0 to 1.';
comment on column idler_model_scores.method is
'The paper''s svm_all_bands, svm_tree or svm_anova, or signature_committee.';
comment on column idler_model_scores.split is
'shuffled, as in the paper, which flatters; or held_out_ and the unit that was kept whole.';
comment on column idler_model_scores.is_champion is 'Whether this method names the recordings.';
comment on column idler_model_scores.accuracy is 'The share of test windows named rightly.';
comment on column idler_model_scores.recording_accuracy is
'The share of recordings that the vote of their test windows names rightly.';
comment on column idler_model_scores.false_negative_rate is
'The share of faulty windows called healthy.';
comment on column idler_model_scores.false_alarm_rate is
'The share of healthy windows called faulty.';
comment on column idler_model_scores.side_accuracy is
'The share of detected faults with the right side.';
comment on column idler_model_scores.severity_accuracy is
'The share of detected faults with the right severity.';
comment on column idler_model_scores.failure_mode_accuracy is
'The share of detected faults with the right failure mode.';
comment on column idler_model_scores.cost is
'Mistakes per window with classes weighed equally and missed faults counting extra.';
comment on column idler_model_scores.n_windows is 'Test windows.';
comment on column idler_model_scores.svm_c is 'The C that the search chose; the median of folds.';
comment on column idler_model_scores.features is
'What the method read: for the SVMs, the bands selected in at least half the folds.';
comment on column idler_model_scores.model_version is 'The training that this belongs to.';
comment on column idler_model_scores.mlflow_run_id is 'The method''s MLflow run.';

create table idler_model_confusion (
    method varchar not null,
    split varchar not null,
    actual varchar not null,
    predicted varchar not null,
    n_windows integer not null
);
comment on table idler_model_confusion is
'One row per method, split and cell of the confusion matrix.';
comment on column idler_model_confusion.method is 'As in idler_model_scores.';
comment on column idler_model_confusion.split is 'As in idler_model_scores.';
comment on column idler_model_confusion.actual is 'The labelled class.';
comment on column idler_model_confusion.predicted is 'The class that the method named.';
comment on column idler_model_confusion.n_windows is 'Test windows.';

create table idler_model_bands (
    band varchar not null,
    low_hz double not null,
    high_hz double not null,
    f_statistic double,
    p_value double,
    anova_rank integer not null,
    tree_importance double not null,
    tree_rank integer not null
);
comment on table idler_model_bands is
'One row per wavelet packet band that all labelled sensors cover: the ANOVA table.';
comment on column idler_model_bands.band is 'e1 to e16.';
comment on column idler_model_bands.low_hz is 'Where the band begins.';
comment on column idler_model_bands.high_hz is 'Where it ends.';
comment on column idler_model_bands.f_statistic is 'One-way ANOVA F across the balanced classes.';
comment on column idler_model_bands.p_value is
'Its p-value, which takes windows as independent and so understates chance.';
comment on column idler_model_bands.anova_rank is '1 for the highest F.';
comment on column idler_model_bands.tree_importance is 'Its share of the tree''s Gini decrease.';
comment on column idler_model_bands.tree_rank is '1 for the most important; ties go by F.';

create table idler_model_figures (
    name varchar not null,
    title varchar not null,
    caption varchar not null,
    svg varchar not null,
    sort_order integer not null
);
comment on table idler_model_figures is 'One row per figure of the current idler model.';
comment on column idler_model_figures.name is 'Its file name in MLflow, less the extension.';
comment on column idler_model_figures.title is 'Its heading.';
comment on column idler_model_figures.caption is 'How to read it.';
comment on column idler_model_figures.svg is 'The drawing.';
comment on column idler_model_figures.sort_order is 'Its place in the report.';
