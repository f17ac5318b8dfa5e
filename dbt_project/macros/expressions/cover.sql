{#- Top cover left, from a reading of cover, of wear or of the whole belt. The rounding makes a
    converted reading equal to the same one typed as cover. -#}
{% macro cover_mm(reading, new_belt) -%}
    case {{ reading }}.measure
        when 'cover' then {{ reading }}.thickness_mm
        when 'wear' then round({{ new_belt }}.top_cover_mm - {{ reading }}.thickness_mm, 9)
        else round(
            {{ new_belt }}.top_cover_mm - {{ new_belt }}.belt_thickness_mm
            + {{ reading }}.thickness_mm,
            9
        )
    end
{%- endmacro %}
