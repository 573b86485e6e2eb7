xbench_add_script_test(docs.commands commands_test.py LABEL docs)
