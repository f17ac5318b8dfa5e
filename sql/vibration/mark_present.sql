-- $1 lists the batches in the inbox.
update raw.batches
set in_inbox = not in_inbox
where is_latest and in_inbox != (file in (select unnest($1::varchar[])))
