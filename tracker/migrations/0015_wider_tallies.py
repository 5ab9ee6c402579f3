from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tracker", "0014_import_tables")]
    operations = [migrations.DeleteModel("Tally")]
