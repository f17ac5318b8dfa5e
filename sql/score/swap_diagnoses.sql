delete from private.idler_diagnoses
where recording_id in (select fresh.recording_id from fresh_diagnoses as fresh);

insert into private.idler_diagnoses select * from fresh_diagnoses;

drop table fresh_diagnoses;
