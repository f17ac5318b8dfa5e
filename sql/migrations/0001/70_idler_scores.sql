-- A stopped belt or a faulty sensor says nothing of the idler, so it gets no diagnosis.
create view private.all_idler_scores as
select
    recordings.recording_id,
    recordings.file,
    recordings.idler_id,
    recordings.conveyor_id,
    recordings.recorded_at,
    recordings.recorded_at_utc,
    states.state,
    states.reason,
    case when states.state != 'not_assessed' then diagnoses.failure_mode end as failure_mode,
    case when states.state != 'not_assessed' then diagnoses.severity end as severity,
    case when states.state != 'not_assessed' then diagnoses.side end as side,
    case when states.state != 'not_assessed' then diagnoses.confidence end as confidence,
    case when states.state != 'not_assessed' then diagnoses.diagnosis_note end as diagnosis_note,
    diagnoses.model_version,
    recordings.failure_mode is not null as is_labelled
from private.recordings
inner join private.alarm_states as states on recordings.recording_id = states.recording_id
left join private.idler_diagnoses as diagnoses on recordings.recording_id = diagnoses.recording_id;

create view idler_scores as
select * from private.all_idler_scores
where
    recorded_at >= (select span.published_from from private.vibration_window as span)
    or is_labelled;
comment on view idler_scores is
'One row per recent or labelled recording. Older months are in history/idler_scores.';
comment on column idler_scores.recording_id is 'As in idler_features.';
comment on column idler_scores.file is
'The signal file as the manifest names it, or the Parquet batch.';
comment on column idler_scores.idler_id is 'The idler.';
comment on column idler_scores.conveyor_id is 'Its conveyor, if it is registered.';
comment on column idler_scores.recorded_at is 'When it was recorded, in site time.';
comment on column idler_scores.recorded_at_utc is 'The same in UTC.';
comment on column idler_scores.state is
'learning, normal, watch, alarm or not_assessed, from the idler''s own past and without labels.';
comment on column idler_scores.reason is 'Why it has that state, in words.';
comment on column idler_scores.failure_mode is
'What the classifier names, or unknown. NULL with no classifier, or when not assessed.';
comment on column idler_scores.severity is 'The named class''s severity, if it has one.';
comment on column idler_scores.side is 'The named class''s side, if it has one.';
comment on column idler_scores.confidence is
'The chance that all three are right, with every class equally common. NULL when unknown.';
comment on column idler_scores.diagnosis_note is
'Why it is unknown, or what the comparison had to leave out.';
comment on column idler_scores.model_version is 'The classifier, as in idler_models.';
comment on column idler_scores.is_labelled is
'Whether its manifest labels it, in which case the classifier may have learnt the answer.';

create view idler_score_history as
select
    scores.recording_id,
    scores.idler_id,
    scores.recorded_at,
    replaced.replaced_on,
    replaced.model_version,
    replaced.failure_mode,
    replaced.severity,
    replaced.side,
    replaced.confidence
from private.replaced_diagnoses as replaced
inner join idler_scores as scores on replaced.recording_id = scores.recording_id;
comment on view idler_score_history is
'One row per earlier diagnosis of a recording in idler_scores that a later one contradicted.';
comment on column idler_score_history.recording_id is 'As in idler_scores.';
comment on column idler_score_history.idler_id is 'The idler.';
comment on column idler_score_history.recorded_at is 'When it was recorded, in site time.';
comment on column idler_score_history.replaced_on is 'The date of the run that changed it.';
comment on column idler_score_history.model_version is 'The classifier that gave it.';
comment on column idler_score_history.failure_mode is 'What it named.';
comment on column idler_score_history.severity is 'What it named.';
comment on column idler_score_history.side is 'What it named.';
comment on column idler_score_history.confidence is 'Its confidence.';
