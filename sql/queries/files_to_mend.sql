-- Which files in the inbox were refused or have unreadable rows?
select
    file,
    status,
    rows_rejected,
    reason
from ingested_files
where in_inbox and (status = 'refused' or (status = 'loaded' and rows_rejected > 0))
order by file
