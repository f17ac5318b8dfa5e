-- Keep the diagnoses that the run of date $1 contradicts.
insert into private.replaced_diagnoses by name
select
    earlier.* exclude (rpm, diagnosis_note),
    $1 as replaced_on
from private.idler_diagnoses as earlier
inner join fresh_diagnoses as fresh on earlier.recording_id = fresh.recording_id
where
    earlier.failure_mode != fresh.failure_mode
    or earlier.severity is distinct from fresh.severity
    or earlier.side is distinct from fresh.side
