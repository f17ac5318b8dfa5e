-- The recordings that model version $1 has not diagnosed at their present speed.
select
    recordings.recording_id,
    recordings.signal_id,
    recordings.rpm
from private.recordings
left join private.idler_diagnoses as diagnoses on recordings.recording_id = diagnoses.recording_id
where
    diagnoses.model_version is distinct from $1
    or diagnoses.rpm is distinct from recordings.rpm
