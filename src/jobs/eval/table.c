#include "jobs/eval/table.h"

#include "base/maths.h"
#include "jobs/eval/plot.h"
#include "jobs/reply.h"

#include <stdarg.h>
#include <string.h>

enum { LABEL_WIDTH = 14, CELL_WIDTH = 17, VALUE_WIDTH = 5, DECIMALS = 2 };

fv_table_row *fv_table_add_row(fv_table *table, const char *format, ...) {
    fv_table_row *row = &table->rows[table->row_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(row->label, sizeof row->label, format, arguments);
    va_end(arguments);
    for (int c = 0; c < FV_TABLE_COLUMNS; c++)
        for (int m = 0; m < FV_TABLE_MEASURES; m++) row->values[c][m] = NAN;
    return row;
}

static int measure_count(const fv_table *table) {
    int count = 0;
    while (count < FV_TABLE_MEASURES && table->measures[count]) count++;
    return count;
}

static int decimals_of(const fv_table *table) {
    return table->unit ? DECIMALS : 1;
}

/* The text is Markdown that lines up on a terminal too. */
static void say_heading(fv_reply *reply, const fv_table *table) {
    static const char rule[] = "--------------------";
    fv_reply_say(reply, "## %s%s\n\n%s:", table->title, table->composed ? " (composed)" : "",
                 table->unit ? table->unit : "Percent");
    for (int m = 0; m < measure_count(table); m++)
        fv_reply_say(reply, "%s %s", m ? "," : "", table->measures[m]);
    fv_reply_say(reply, ".\n\n| %-*s | %*s |", LABEL_WIDTH, table->row_heading, VALUE_WIDTH, "n");
    for (int c = 0; c < FV_TABLE_COLUMNS; c++)
        fv_reply_say(reply, " %*s |", CELL_WIDTH, table->columns[c]);
    fv_reply_say(reply, "\n|%.*s|%.*s:|", LABEL_WIDTH + 2, rule, VALUE_WIDTH + 1, rule);
    for (int c = 0; c < FV_TABLE_COLUMNS; c++) fv_reply_say(reply, "%.*s:|", CELL_WIDTH + 1, rule);
}

static void add_row(fv_reply *reply, const fv_table *table, const fv_table_row *row) {
    int measures = measure_count(table);
    json_t *json = json_pack("{ss so}", "label", row->label, "trials", fv_json_count(row->trials));
    fv_reply_say(reply, "\n| %-*s | %*zu |", LABEL_WIDTH, row->label, VALUE_WIDTH, row->trials);
    for (int c = 0; c < FV_TABLE_COLUMNS; c++) {
        json_t *cell = json_object();
        fv_reply_say(reply, "%*s", (FV_TABLE_MEASURES - measures) * (VALUE_WIDTH + 1), "");
        for (int m = 0; m < measures; m++) {
            double value = row->values[c][m];
            if (isnan(value))
                fv_reply_say(reply, " %*s", VALUE_WIDTH, "-");
            else
                fv_reply_say(reply, " %*.*f", VALUE_WIDTH, decimals_of(table), value);
            reply->incomplete |=
                json_object_set_new(cell, table->measures[m], fv_json_number(value, DECIMALS)) != 0;
        }
        fv_reply_say(reply, " |");
        reply->incomplete |= json_object_set_new(json, table->columns[c], cell) != 0;
    }
    fv_reply_append(reply, "rows", json);
}

/* In points: what one trial is worth in the row that has fewest, and never below 2. */
static double margin_of(const fv_table *table) {
    const double least = 2, rounding = 1e-6;
    double margin = least;
    for (size_t i = 0; i < table->row_count; i++) {
        size_t trials = table->claims_rest_on ? table->claims_rest_on : table->rows[i].trials;
        if (trials) margin = fmax(margin, 100 / (double)trials);
    }
    return (table->unit ? table->most / 100 : 1) * margin + rounding;
}

static const char *verdict_on(const fv_table *table, const fv_claim *claim) {
    double gap = claim->more - claim->less;
    if (isnan(gap)) return "cannot be tested here";
    if (fabs(gap) < margin_of(table)) return "too close to call";
    return gap > 0 ? "holds" : "does not hold";
}

static void add_remarks(fv_reply *reply, const fv_table *table) {
    fv_reply_set(reply, "claims", json_array());
    fv_reply_set(reply, "notes", json_array());
    for (int i = 0; i < FV_TABLE_REMARKS && table->claims[i].text; i++) {
        const fv_claim *claim = &table->claims[i];
        fv_reply_say(reply, "\n- Claim: %s: %s", claim->text, verdict_on(table, claim));
        if (!isnan(claim->more - claim->less))
            fv_reply_say(reply, " (%.*f against %.*f)", decimals_of(table), claim->more,
                         decimals_of(table), claim->less);
        fv_reply_say(reply, ".");
        fv_reply_append(reply, "claims",
                        json_pack("{ss ss so so}", "claim", claim->text, "verdict",
                                  verdict_on(table, claim), "value",
                                  fv_json_number(claim->more, DECIMALS), "against",
                                  fv_json_number(claim->less, DECIMALS)));
    }
    for (int i = 0; i < FV_TABLE_REMARKS && table->notes[i]; i++) {
        fv_reply_say(reply, "\n- %s", table->notes[i]);
        fv_reply_append(reply, "notes", fv_json_text(table->notes[i]));
    }
}

fv_status fv_table_publish(const fv_study *study, const fv_table *table, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "experiment", json_string(table->name));
    fv_reply_set(&reply, "title", json_string(table->title));
    fv_reply_set(&reply, "composed", json_boolean(table->composed));
    fv_reply_set(&reply, "rows", json_array());
    say_heading(&reply, table);
    for (size_t i = 0; i < table->row_count; i++) add_row(&reply, table, &table->rows[i]);
    fv_reply_say(&reply, "\n");
    add_remarks(&reply, table);
    fv_reply_say(&reply, "\n");
    if (reply.incomplete) return fv_out_of_memory(err);
    fprintf(study->report, "%s\n", reply.text);

    fv_reply_set(&reply, "plots", json_array());
    for (int m = 0; m < measure_count(table); m++) {
        if (!table->curves && m != table->bars) continue;
        FV_OWNED char *path =
            fv_format("%s/%s-%s.png", study->output, table->name, table->measures[m]);
        if (!path) return fv_out_of_memory(err);
        FV_TRY(fv_plot(table, m, path, err));
        fprintf(study->report, "![%s](%s)\n\n", table->measures[m], fv_path_name(path));
        fv_reply_append(&reply, "plots", fv_json_text(path));
    }
    return fv_reply_send(study->job, &reply, err);
}
