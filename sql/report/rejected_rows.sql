-- The first hundred unreadable rows of each file.
select * from rejected_rows
qualify row_number() over (partition by file order by sheet, line, cell) <= 100
order by file, sheet, line, cell
