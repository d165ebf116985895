fovea_part(search_job PkgConfig::JANSSON)
fovea_embed(part_search_job fv_map_style map.css)
fovea_embed(part_search_job fv_page_style page.css)
