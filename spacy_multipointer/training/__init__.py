"""What training needs beside the components: readers, gold annotation, scorers and schedules."""
